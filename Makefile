# Only Go and make are needed.

.PHONY: build install demo test race lint

build:
	CGO_ENABLED=0 go build -o bin/moot ./cmd/moot

install:
	CGO_ENABLED=0 go install ./cmd/moot

demo: build
	bin/moot demo

test:
	go test ./...

# The race detector needs a C compiler.
race:
	MOOT_TEST_RACE=1 go test -race -timeout 15m ./...

lint:
	go vet ./...
	golangci-lint run
