# Only Go and make are needed.

.PHONY: build install demo dist test race race-swarms race-packages race-all browser npm dist-test examples monitoring dashboards faults deployments fuzz lint bench

build:
	CGO_ENABLED=0 go build -o bin/moot ./cmd/moot

install:
	CGO_ENABLED=0 go install ./cmd/moot

demo: build
	bin/moot demo

# Archives, Debian packages and checksums. For example: make dist VERSION=v1.2.3 TARGETS=linux/amd64
DIST ?= dist
dist:
	CGO_ENABLED=0 GOOS= GOARCH= go run -trimpath ./deploy/packages -version "$(VERSION)" -targets "$(TARGETS)" -out "$(DIST)"

# The swarms' tests mostly wait, so they start first, beside two other packages.
PACKAGES = -p 3 ./test/cluster ./...

# make lint runs go vet.
test:
	go test -vet=off $(PACKAGES)

# The race detector needs a C compiler, and is slow. So race takes the packages that
# do several things at once, and the swarms' tests that do so most. race-all takes all.
RACE = CGO_ENABLED=1 MOOT_TEST_RACE=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off
race: race-swarms race-packages

race-swarms:
	$(RACE) ./test/cluster -run 'TestRac|RollingRestart|WaitingCalls|ALockGoes|EventStreams|TestWebhooks|GossipKey|GrowthToFive|LateJoiner|AQuestionSurvives|AWriteRetried|ABackupThrough|FiveMembersVote|MCPOnStdio'

race-packages:
	$(RACE) -short -skip 'TestTheShowcase|TestTheManual|TestTheNames' . ./client ./contracts ./consensus/... ./gossip ./fsm/internal/store \
		./agents ./agents/internal/catalog ./agents/internal/dialogue ./cmd/moot ./cmd/moot/internal/headroom ./cmd/moot/internal/service \
		./internal/api/... ./internal/console/internal/site $$(go list ./node/... | grep -Ev '/(samples|schemas)$$')
	$(RACE) -run TestReadsSeeWholeEntries ./fsm

race-all:
	$(RACE) -timeout 1h $(PACKAGES)

# The console in Chromium, which is found on PATH or named in CHROMIUM.
browser:
	go test -vet=off -tags browser ./test/browser

# Node 20 or later: MCP with the official TypeScript client, and the types of all scripts.
npm:
	npm ci --prefix test/npm --no-audit --no-fund
	for script in internal/console/internal/site/static/console.js test/browser/crawl.js; do \
		test/npm/node_modules/.bin/tsc --noEmit --strict --allowJs --target es2022 $$script || exit 1; done
	go test -vet=off -count 1 -tags npm ./test/npm

# Linux, git, dpkg and systemd-sysusers: moot from its .deb, by go install, and in other modules.
dist-test:
	go test -vet=off -count 1 -timeout 20m -tags dist ./deploy/packages ./test/dist

# Python 3.9, Node 20 and jq: the workers in examples, against a swarm.
examples:
	test -x test/npm/node_modules/.bin/tsc || npm ci --prefix test/npm --no-audit --no-fund
	go test -vet=off -count 1 -tags examples ./test/examples

# Linux, ip, prometheus and promtool; root or user namespaces.
monitoring:
	go test -C deploy/grafana -count 1 .
	go test -vet=off -count 1 -tags prometheus ./test/monitoring

dashboards:
	go run -C deploy/grafana .

# Linux and root. For example: make faults FAULTS_TIME=30m FAULTS_SEED=7
faults:
	go test -C test/faults -tags faults -run TestRandomFaults -timeout 0

# Linux and root, with systemd-analyze, promtool and Docker Compose, but no engine:
# checks the files in deploy/, and runs their command lines in network namespaces.
deployments:
	go test -C test/kubernetes -vet=off -count 1 .
	go test -vet=off -count 1 -tags faults ./test/deploy

# Runs each fuzz target in turn.
FUZZ_TIME ?= 2m
fuzz:
	grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) || exit 1; done

lint:
	go vet -tags faults,browser,npm,dist,examples,prometheus ./...
	golangci-lint run

# For example: make bench BENCH="-cases go64 -rounds 5"
bench:
	cd bench && CGO_ENABLED=0 go build -o ../bin/bench . && exec ../bin/bench -json ../bin/bench.json $(BENCH)
