package agent

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/agent/internal/textcalls"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

const (
	// maxSteps is how many replies a model gets before the user is asked whether it may go on.
	maxSteps = 100
	// maxSlips is how many replies in a row may be cut at the token limit, be empty, or hold a call that cannot be read.
	maxSlips = 3
	// After this many steps in a row that repeat earlier ones, the model is told, and then stopped.
	repeatsToWarn, repeatsToStop = 3, 8
	// maxResultBytes is how many bytes of tool results a conversation holds before the older half is dropped.
	maxResultBytes = 400_000
)

var errWithdrawn = errors.New("something that the model has read is now concealed")

// converse lets a model work until it ends its turn, and returns its final reply.
func (r *run) converse(c *conversation) (string, error) {
	seen := map[[sha256.Size]byte]bool{}
	slips, repeats := 0, 0
	for step := 1; ; step++ {
		reply, err := r.send(c)
		if err != nil {
			return "", err
		}
		message := reply.Message
		if len(message.Calls) == 0 && !reply.Truncated && !reply.Malformed {
			message.Calls, message.Text, reply.Malformed = textcalls.Parse(message.Text, c.tools.Specs())
			for i := range message.Calls {
				message.Calls[i].ID = fmt.Sprintf("t%05d%03d", len(c.messages), i)
			}
		}
		digest, err := r.answer(c, message)
		if err != nil {
			return "", err
		}
		if repeats++; !seen[digest] {
			seen[digest], repeats = true, 0
		}
		slip := slipIn(reply, message)
		if slips++; slip == nil {
			slips = 0
		}
		switch {
		case slips == maxSlips:
			return "", errors.New(slip.failure)
		case slip != nil:
			r.tell(EventNotice, slip.notice)
			c.say(slip.correction)
		case len(message.Calls) == 0:
			return message.Text, nil
		case repeats == repeatsToStop:
			return "", errors.New("the model is going round in circles, so it was stopped; reword the task, or give it a hint")
		case repeats == repeatsToWarn:
			c.say("You are repeating calls and getting the same results. Try another way, or stop and say what is in your way.")
		}
		if step%maxSteps == 0 && !r.User.approves(r.ctx, fmt.Sprintf("%s has taken %d steps. Let it go on?", c.name, step)) {
			return "", fmt.Errorf("the model did not finish in %d steps; review what it has done, and run again to go on", step)
		}
	}
}

// send gets the next reply. It starts the author afresh if the user has concealed
// part of what was read, and drops old results as the conversation grows.
func (r *run) send(c *conversation) (model.Reply, error) {
	var unfinished strings.Builder
	events := model.Events{Notice: func(text string) {
		unfinished.Reset()
		r.tell(EventNotice, text)
	}}
	if c == r.author {
		events.Text = func(text string) {
			unfinished.WriteString(text)
			r.tell(EventText, text)
		}
		events.Thinking = func(text string) { r.tell(EventThinking, text) }
	}
	if c.resultBytes() > maxResultBytes {
		c.forgetOldResults()
	}
	for {
		if c.system == "" {
			rules, err := r.rulesIn(".")
			if err != nil {
				return model.Reply{}, err
			}
			c.system, c.visited = c.prompt+rules, map[string]bool{}
		}
		request := requestOn(r.draft.View, r.Outcome.Run)
		request.About = r.about(c)
		request.Files, request.Untraced = trace(r.draft.View, c.texts())
		if request.System, request.Messages, request.Tools = c.system, c.messages, c.tools.Specs(); c.textCalls {
			request = textcalls.Flatten(request)
		}
		if r.withdrawn {
			request.Check = func() error { return errWithdrawn }
		}
		reply, err := c.client.Send(r.ctx, request, events)
		switch {
		case err == nil:
			r.Requests++
			r.InputTokens, r.OutputTokens = r.InputTokens+reply.InputTokens, r.OutputTokens+reply.OutputTokens
			return reply, nil
		case errors.Is(err, errWithdrawn):
			events.Notice("You concealed something that the model may have read, so its context starts afresh. " +
				"What was sent before cannot be taken back.")
			if failure := r.restart(); failure != nil || c != r.author {
				return reply, cmp.Or(failure, err)
			}
		case errors.Is(err, model.ErrContextOverflow) && c.forgetOldResults():
			events.Notice("The conversation has outgrown the model's context, so older tool results are left out.")
		case !c.textCalls && model.LacksTools(err):
			events.Notice("The server has no tool calls for this model, so they go as text.")
			c.textCalls = true
		default:
			// The user has read the start of the reply, and may ask the model to go on from there.
			r.keep(c, model.Message{Role: model.Assistant, Text: unfinished.String()})
			return reply, err
		}
	}
}

// keep adds a reply to the conversation, unless it is empty.
func (r *run) keep(c *conversation, reply model.Message) {
	if strings.TrimSpace(reply.Text) != "" || len(reply.Calls) > 0 {
		c.messages = append(c.messages, reply)
	}
	if c == r.author {
		r.remember(reply.Text)
	}
}

// requestOn starts a request that lists what view has served. Its Check fails once any of that is concealed.
func requestOn(view *zones.View, run string) model.Request {
	request := model.Request{Run: run, Check: func() error {
		withdrawn, err := view.Withdrawn()
		if withdrawn {
			return errWithdrawn
		}
		return err
	}}
	for _, file := range view.Served() {
		request.Files = append(request.Files, journal.File(file))
	}
	return request
}

// answer runs the calls of a reply, adds both to the conversation, and returns
// a digest of the calls with their results. Every call gets a result, even after an error.
func (r *run) answer(c *conversation, reply model.Message) (digest [sha256.Size]byte, err error) {
	r.keep(c, reply)
	results := model.Message{Role: model.User}
	for _, call := range reply.Calls {
		outcome := tools.Outcome{Text: "the run was stopped before this call", Failed: true}
		if err = cmp.Or(err, r.ctx.Err()); err == nil {
			var done tools.Outcome
			if done, err = r.call(c, call); err == nil {
				outcome = done
			}
		}
		results.Results = append(results.Results, model.Result{CallID: call.ID, Text: outcome.Text, Failed: outcome.Failed})
		digest = sha256.Sum256(fmt.Append(digest[:], call.Name, string(call.Arguments), outcome.Text))
	}
	if len(results.Results) > 0 {
		c.messages = append(c.messages, results)
	}
	return digest, err
}

func (r *run) call(c *conversation, call model.Call) (tools.Outcome, error) {
	subject := c.tools.Subject(call)
	file, line := c.tools.Place(call)
	r.report(Event{Kind: EventStep, Tool: call.Name, Text: subject, Path: openable(file), Start: line})
	outcome, err := c.tools.Call(r.ctx, call)
	switch {
	case outcome.Refused:
		r.report(Event{Kind: EventRefused, Tool: call.Name, Text: outcome.Text})
		err = recordRefusal(r.journal, r.Outcome.Run, c.name, subject, outcome.Text)
	case outcome.Failed:
		r.report(Event{Kind: EventFailed, Tool: call.Name, Text: outcome.Text})
	case err == nil && file != "":
		var rules string
		rules, err = r.newRules(c, path.Dir(file))
		outcome.Text += rules
	}
	return outcome, err
}
