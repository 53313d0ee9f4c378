package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// grace is how long work has to stop after a signal. A write to a pipe that nobody reads never does.
const grace = 10 * time.Second

// untilSignal returns a context that Ctrl-C or SIGTERM ends. Unless done is
// called within grace of that, the process exits, which Cordon's own files survive.
func untilSignal() (ctx context.Context, done func()) {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	finished := make(chan struct{})
	context.AfterFunc(ctx, func() {
		select {
		case <-finished:
		case <-time.After(grace):
			os.Exit(1)
		}
	})
	return ctx, func() {
		close(finished)
		release()
	}
}
