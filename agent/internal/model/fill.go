package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"cordon/agent/internal/config"
	"cordon/agent/internal/outbound"
)

// ErrNoFill says that the server or its model cannot fill in the middle by that API.
var ErrNoFill = errors.New("the server cannot fill in the middle that way; set suggestions.api to auto or chat")

// Fill asks for the text between before and after. api is config.Infill or config.Completions.
// It uses only the Run, About, Files and Check of r.
func (c *Client) Fill(ctx context.Context, api, before, after string, r Request) (string, error) {
	if err := c.model.Check(); err != nil {
		return "", err
	}
	path := func(base string) string { return base + "/completions" }
	body := map[string]any{"model": c.model.Name, "temperature": 0}
	if api == config.Infill {
		path = func(base string) string { return strings.TrimSuffix(base, "/v1") + "/infill" }
		body["input_prefix"], body["input_suffix"], body["n_predict"] = before, after, c.model.MaxTokens
	} else {
		body["prompt"], body["suffix"], body["max_tokens"] = before, after, c.model.MaxTokens
	}
	var answer struct {
		Content *string
		Choices []struct {
			Text   *string
			Finish string `json:"finish_reason"`
		}
		// llama.cpp says in one of these that it reached the limit, depending on its version.
		Stop    string `json:"stop_type"`
		AtLimit bool   `json:"stopped_limit"`
		Input   int    `json:"tokens_evaluated"`
		Output  int    `json:"tokens_predicted"`
		Usage   chatUsage
	}
	post := c.newPost(r, path)
	post.Body, _ = encode(body)                                      // strings and numbers always encode
	post.Hopeless = func(*outbound.StatusError) bool { return true } // a retry would come after the user has typed on
	post.Read = func(body io.Reader) (outbound.Usage, error) {
		if err := json.NewDecoder(body).Decode(&answer); err != nil {
			return outbound.Usage{}, ErrNoFill
		}
		in, out := answer.Input+answer.Usage.Input, answer.Output+answer.Usage.Output
		return outbound.Usage{InputTokens: in, OutputTokens: out}, nil
	}
	err := c.post(ctx, post)
	status, answered := errors.AsType[*outbound.StatusError](err)
	switch {
	case answered && !overflowed(status) && slices.Contains([]int{400, 404, 405, 422, 500, 501}, status.Code):
		return "", ErrNoFill
	case err != nil:
		return "", c.explain(err)
	case answer.Content != nil:
		return wholeLines(*answer.Content, answer.AtLimit || answer.Stop == "limit"), nil
	case len(answer.Choices) > 0 && answer.Choices[0].Text != nil:
		return wholeLines(*answer.Choices[0].Text, answer.Choices[0].Finish == "length"), nil
	}
	return "", ErrNoFill
}

// wholeLines drops the last line of a text that was cut at the token limit, unless it is the only one.
func wholeLines(text string, cut bool) string {
	if end := strings.LastIndex(text, "\n"); cut && end > 0 {
		return text[:end]
	}
	return text
}
