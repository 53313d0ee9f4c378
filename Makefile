# `make setup install` is all that a new machine needs. `make test` runs everything.

PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
# What .ci/setup and .ci/tools install in .tools comes first.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build setup install demo test lint test-model tools clean

build:
	go build -trimpath $(if $(VERSION),-ldflags "-X main.version=$(VERSION)") -o bin/cordon ./cmd/cordon

setup:
	.ci/setup

install: build
	install -d "$(PREFIX)/bin"
	install bin/cordon "$(PREFIX)/bin/cordon"
	@command -v cordon >/dev/null || echo 'Add $(PREFIX)/bin to your PATH.'

demo: build
	bin/cordon demo

tools:
	.ci/tools

lint: tools
	go vet ./...
	golangci-lint run ./...

test: lint
	go test -timeout 30m ./...

# Outside CI: the agent against llama.cpp's server with a real model. See docs/architecture.md.
test-model:
	@test -f "$(GGUF)" || { echo 'Give a chat model: make test-model GGUF=path/to/model.gguf'; exit 2; }
	.ci/tools llama-server
	CORDON_TEST_GGUF="$(abspath $(GGUF))" go test -count=1 -timeout 30m -v -run TestARealModel ./agent

clean:
	rm -rf bin dist .tools
