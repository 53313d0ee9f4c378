package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestASignalEndsACommandWhoseOutputNobodyReads(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	server := exec.CommandContext(ctx, "cordon", "mcp", t.TempDir())
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		t.Fatal(err)
	}
	// The answer repeats the ID, which is more than a pipe holds.
	_, asked := fmt.Fprintf(in, `{"jsonrpc":"2.0","method":"ping","id":%q}`+"\n", strings.Repeat("x", 2<<20))
	_, answering := out.Read(make([]byte, 1))
	if err := errors.Join(asked, answering, server.Process.Signal(syscall.SIGTERM)); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); server.ProcessState.ExitCode() != 1 {
		t.Errorf("want it to exit with 1, got %v", err)
	}
}
