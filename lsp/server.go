// Package lsp is Cordon's language server.
package lsp

import (
	"context"
	"errors"
	"io"
)

// Serve speaks the Language Server Protocol on in and out until the editor leaves or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	return errors.New("the language server is not in this build")
}
