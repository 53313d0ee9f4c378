package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"cordon/agent/internal/config"
	"cordon/agent/internal/outbound"
)

// ErrNoFill says that the server or its model cannot fill in the middle by that API.
var ErrNoFill = errors.New("the server cannot fill in the middle that way; set suggestions.api to auto or chat")

// Fill asks for the text between before and after, by config.Infill or
// config.Completions. Of r it uses what is for the journal, and Check.
func (c *Client) Fill(ctx context.Context, api, before, after string, r Request) (string, error) {
	if err := c.model.Check(); err != nil {
		return "", err
	}
	endpoint, _ := url.Parse(c.model.Endpoint()) // Check has parsed it
	base := strings.TrimRight(endpoint.Path, "/")
	body := map[string]any{"model": c.model.Name, "temperature": 0}
	if api == config.Infill {
		endpoint.Path = strings.TrimSuffix(base, "/v1") + "/infill"
		body["input_prefix"], body["input_suffix"], body["n_predict"] = before, after, c.model.MaxTokens
	} else {
		endpoint.Path = base + "/completions"
		body["prompt"], body["suffix"], body["max_tokens"] = before, after, c.model.MaxTokens
	}
	var answer struct {
		Content *string
		Choices []struct{ Text *string }
		Input   int `json:"tokens_evaluated"`
		Output  int `json:"tokens_predicted"`
		Usage   struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	post := outbound.Request{
		URL: endpoint.String(), Header: c.format.header(), Run: r.Run, Model: c.model.Name, Files: r.Files, Check: r.Check,
		Hopeless: func(*outbound.StatusError) bool { return true }, // the user has typed on by then
		Read: func(body io.Reader) (outbound.Usage, error) {
			if err := json.NewDecoder(body).Decode(&answer); err != nil {
				return outbound.Usage{}, ErrNoFill
			}
			return outbound.Usage{InputTokens: answer.Input + answer.Usage.Input, OutputTokens: answer.Output + answer.Usage.Output}, nil
		},
	}
	post.Header["Content-Type"] = "application/json"
	post.Body, _ = encode(body) // strings and numbers always encode
	err := c.door.Post(ctx, post)
	status, answered := errors.AsType[*outbound.StatusError](err)
	switch {
	case answered && !overflowed(status) && slices.Contains([]int{400, 404, 405, 422, 500, 501}, status.Code):
		return "", ErrNoFill
	case answered:
		return "", c.explainStatus(err, status)
	case err != nil:
		return "", c.explainGivingUp(err)
	case answer.Content != nil:
		return *answer.Content, nil
	case len(answer.Choices) > 0 && answer.Choices[0].Text != nil:
		return *answer.Choices[0].Text, nil
	}
	return "", ErrNoFill
}
