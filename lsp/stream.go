package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"go.lsp.dev/jsonrpc2"
)

// A stream frames messages, and passes over malformed ones instead of ending the connection.
type stream struct {
	jsonrpc2.Stream
	// ended gets the reason why no more can be read, which is nil if the editor has left.
	ended chan error
}

type pipes struct {
	io.Reader
	io.Writer
}

// Close leaves both ends to their owner.
func (pipes) Close() error { return nil }

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{jsonrpc2.NewHeaderStream(pipes{in, out}), make(chan error, 1)}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, n, err := s.Stream.Read(ctx)
		_, malformed := errors.AsType[*jsonrpc2.Error](err)
		switch {
		case err == nil:
			return message, n, nil
		case malformed || errors.Is(err, jsonrpc2.ErrInvalidHeader):
			_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.ErrParse))
			continue
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			s.ended <- nil
		default:
			s.ended <- err
		}
		return nil, n, err
	}
}

// codec is encoding/json. The connection's default refuses text that is not
// valid Unicode, which editors do send, and one lost change spoils a document.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }
