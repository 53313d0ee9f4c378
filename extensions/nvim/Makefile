# `make test` needs the server that `make build` writes at the root of the repository.
# ONLY=word runs the tests with that word in their name, and NVIM_PROGRAM picks another Neovim.

NVIM_PROGRAM ?= nvim

.PHONY: lint test format tags

lint:
	stylua --check . ../../lsp/testdata
	selene --quiet . ../../lsp/testdata
	log=$$(mktemp -d) && trap 'rm -rf "$$log"' EXIT && \
	VIMRUNTIME=$$($(NVIM_PROGRAM) --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit) \
	lua-language-server --check . --checklevel Information --logpath "$$log" --metapath "$$log/meta"

test:
	$(NVIM_PROGRAM) --clean -l test/run.lua "$(ONLY)"

format:
	stylua .

# Plugin managers make no tags for a subfolder, so they are committed.
tags:
	$(NVIM_PROGRAM) --clean --headless -c 'helptags doc' -c quit
