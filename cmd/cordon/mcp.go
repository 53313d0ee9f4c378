package main

import (
	"os"

	"cordon/agent"
	"cordon/zones"
)

type mcpCommand struct {
	Folder string `arg:"" optional:"" default:"." help:"A folder of the project, for a client that starts elsewhere."`
}

func (c *mcpCommand) Run(t *terminal) error {
	project, err := zones.Open(c.Folder)
	if err != nil {
		return err
	}
	if t.in != nil {
		t.note("Waiting for an MCP client on stdin. A client starts this command by itself; Ctrl-C ends it.")
	}
	ctx, stop := untilSignal()
	defer stop()
	return agent.ServeMCP(ctx, project, os.Stdin, os.Stdout, version, func(text string) { t.warn("%s", text) })
}
