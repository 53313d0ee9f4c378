package main

import (
	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"cordon/zones"
)

// completeFlag makes the program list what could end the command line in COMP_LINE.
const completeFlag = "--complete"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// The scripts ask the program, so they never go out of date. Where it has no answer they offer files.
var completionScripts = map[string]string{
	"bash": `_cordon() { COMPREPLY=($(COMP_LINE=${COMP_LINE:0:COMP_POINT} cordon ` + completeFlag + `)); }
complete -o default -F _cordon cordon`,
	"zsh": `#compdef cordon
local -a found=(${(f)"$(COMP_LINE=${(j: :)words[1,CURRENT]} cordon ` + completeFlag + `)"})
compadd -a found || _files`,
	"fish": `complete -c cordon -a '(COMP_LINE="$(commandline -cp)" cordon ` + completeFlag + `)'`,
}

func (c *completionCommand) Run(t *terminal) error {
	t.print("%s", completionScripts[c.Shell])
	return nil
}

// completeLine serves completeFlag.
func completeLine(parser *kong.Kong) {
	var levels []string
	for level := zones.Explain; level <= zones.Closed; level++ {
		levels = append(levels, level.String())
	}
	kongplete.Complete(parser, kongplete.WithPredictor("level", complete.PredictSet(levels...)))
}
