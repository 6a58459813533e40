package fsm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/moot/moot/contracts"
)

// TestStories runs the scripts in testdata, whose language README.md describes.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	must(t, err)
	for _, file := range files {
		for _, lines := range readStories(t, file) {
			t.Run(lines[0].place, func(t *testing.T) {
				s := tell(t, lines)
				s.windDown(s.admins...)

				// A follower renders no answers, and this one keeps nothing in memory.
				follower := openIn(t, vfs.NewMem(), 1)
				defer follower.Close()
				for _, e := range s.log {
					_, err := follower.Apply(e, false)
					must(t, err)
				}
				sameState(t, s.m, follower)
			})
		}
	}
}

type line struct{ place, text string }

// readStories splits a file at each comment that follows an empty line.
func readStories(t *testing.T, file string) (stories [][]line) {
	data, err := os.ReadFile(file)
	must(t, err)
	previous := ""
	for i, text := range strings.Split(string(data), "\n") {
		text = strings.TrimSpace(text)
		if comment := strings.HasPrefix(text, "#"); comment && previous == "" {
			stories = append(stories, nil)
		} else if !comment && text != "" {
			last := &stories[len(stories)-1]
			*last = append(*last, line{fmt.Sprintf("%s:%d", filepath.Base(file), i+1), text})
		}
		previous = text
	}
	return stories
}

type story struct {
	*swarm
	saved  map[string]string
	admins []string
	last   Command
	parked map[string][]WaitKey // by who made the call
}

type placedFailer struct {
	*testing.T
	line *line
}

func (p placedFailer) Fatalf(format string, args ...any) {
	p.Helper()
	p.T.Fatalf("%s: %s\n%s", p.line.place, p.line.text, fmt.Sprintf(format, args...))
}

func tell(t *testing.T, lines []line) *story {
	s := &story{swarm: startSwarm(t), saved: map[string]string{}, admins: []string{"owner"}, parked: map[string][]WaitKey{}}
	var current line
	s.t = placedFailer{t, &current}
	for _, current = range lines {
		text := regexp.MustCompile(`\$[a-z]+`).ReplaceAllStringFunc(current.text, func(name string) string { return s.saved[name] })
		action, expected, _ := strings.Cut(text, " -> ")
		before := len(s.commits)
		result := s.act(strings.TrimSpace(action))
		s.expect(result, s.commits[before:], expected)
		must(s.t, s.m.Audit())
	}
	s.t = t
	return s
}

func (s *story) act(action string) Result {
	verb, rest, _ := strings.Cut(action, " ")
	span := func() time.Duration {
		d, err := contracts.ParseDuration(rest)
		must(s.t, err)
		return time.Duration(d)
	}
	switch verb {
	case "advance":
		s.advance(span())
	case "outage", "away":
		s.served = s.now
		s.now += span().Microseconds()
		if s.since = s.now; verb == "outage" {
			s.advance(0)
		}
	case "ping":
		where, signal, _ := strings.Cut(rest, " ")
		domain, id, _ := strings.Cut(where, "/")
		status, _ := strconv.Atoi(signal)
		return s.call(Ping(id, contracts.Ping{Domain: domain, Started: signal == "start", Failed: signal == "fail" || status != 0, ExitStatus: status}))
	case "lag":
		s.now += span().Microseconds()
	case "rewind":
		s.served = s.now
		s.now -= span().Microseconds()
		s.since = s.now
	case "undeliver":
		return s.call(Undeliver(s.last))
	case "repeat":
		times, rest, _ := strings.Cut(rest, " ")
		n, err := strconv.Atoi(times)
		must(s.t, err)
		commands := make([]Command, n)
		for i := range commands {
			commands[i] = s.parse(strings.NewReplacer("%i", strconv.Itoa(i+1), "%p", strconv.Itoa(i)).Replace(rest))
		}
		results := s.apply(commands...).Results
		return results[max(slices.IndexFunc(results, func(r Result) bool { return r.Err != nil }), 0)]
	case "probe":
		result, _ := s.m.Probe(s.parse(rest), s.now)
		return result
	case "system":
		return s.call(s.system(strings.Fields(rest)))
	default:
		s.last = s.parse(action)
		result := s.call(s.last)
		if len(result.WaitOn) > 0 {
			s.parked[verb] = result.WaitOn
		}
		if in, ok := s.last.Input.(*contracts.CreateDomain); ok && result.Err == nil {
			s.admins = append(s.admins, in.Admin+"@"+in.Name)
		}
		return result
	}
	return Result{}
}

func (s *story) parse(action string) Command {
	head, input, hasInput := strings.Cut(action, "{")
	if hasInput {
		input = "{" + input
	}
	words := strings.Fields(head)
	c := s.command(words[0], words[1], input)
	for _, option := range words[2:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "key":
			c = withKey(c, value)
		case "verdict":
			c = s.judged(c, strings.TrimPrefix(value, "fits"))
		case "secret":
			c.SecretHash = tokenOf(value)
		case "fence":
			var err error
			c.Fence, err = strconv.ParseUint(value, 10, 64)
			must(s.t, err)
		default:
			s.t.Fatalf("unknown option %q", name)
		}
	}
	return c
}

func (s *story) system(words []string) Command {
	var args [3]string
	copy(args[:], slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.Contains(word, "=") }))
	member := Member{ID: args[0], Name: args[1], Version: Version, Labels: map[string]string{}, Capacity: map[string]int{}}
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); !ok {
			continue
		} else if units, err := strconv.Atoi(value); err == nil {
			member.Capacity[name] = units
		} else {
			member.Labels[name] = value
		}
	}
	c, ok := map[string]Command{
		"found":       Found(tokenOf(args[0])),
		"admit":       AdmitMember(member, args[2]),
		"update":      UpdateMember(member),
		"redeem":      RedeemInvite(tokenOf(args[2]), member, ""),
		"leaving":     MarkLeaving(args[0]),
		"removed":     MarkRemoved(args[0]),
		"owner-token": ReplaceOwnerToken(tokenOf(args[0])),
		"ballot":      CastBallot(args[0], contracts.DefaultDomain, contracts.CastVote{ID: args[1], Vote: contracts.Vote(args[2])}),
		"gossip-key":  RecordGossipKey(args[0], args[1]),
		"restore":     NewIncarnation(),
	}[words[0]]
	if !ok {
		s.t.Fatalf("unknown system command")
	}
	return c
}

var expectation = regexp.MustCompile(`error \S+|([\w.#]+)(=|~|>)("[^"]*"|\S*)|\S+`)

func (s *story) expect(result Result, commits []Commit, expected string) {
	var shown any = result.Output
	if result.Err != nil {
		shown = result.Err
	}
	data, err := json.Marshal(shown)
	must(s.t, err)
	if result.Err != nil && !strings.HasPrefix(expected, "error ") {
		s.t.Fatalf("got %s", data)
	}
	for _, match := range expectation.FindAllStringSubmatch(expected, -1) {
		path, want := match[1], match[3]
		if strings.HasPrefix(want, `"`) {
			want = strings.Trim(want, `"`)
		}
		got := pick(data, path)
		switch path {
		case "waits":
			got = strconv.FormatBool(len(result.WaitOn) > 0)
		case "granted":
			got = strconv.FormatBool(result.Granted)
		case "wakes":
			got = s.woken(commits)
		case "entries":
			got = strconv.Itoa(len(commits))
		}
		var good bool
		switch match[2] {
		case "=":
			good = got == want
		case "~":
			good = strings.Contains(got, want)
		case ">":
			s.saved["$"+want], good = got, got != ""
		default:
			good = result.Err != nil && match[0] == "error "+string(result.Err.Code)
		}
		if !good {
			s.t.Fatalf("want %s, got %q in %.3000s", match[0], got, data)
		}
	}
}

// woken names, in order, those whose last parked call the commits would wake.
func (s *story) woken(commits []Commit) string {
	var names []string
	for _, commit := range commits {
		for _, wake := range commit.Woken {
			for who, keys := range s.parked {
				if slices.Contains(keys, wake.Key) {
					names = append(names, who)
				}
			}
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ",")
}

// pick follows a path into JSON. It gives strings without quotes, and "" for
// what is absent. The step # is a list's length, and _ each of its items.
func pick(data json.RawMessage, path string) string {
	var (
		text   string
		list   []json.RawMessage
		object map[string]json.RawMessage
	)
	step, rest, _ := strings.Cut(path, ".")
	switch {
	case path == "" && json.Unmarshal(data, &text) == nil && string(data) != "null":
		return text
	case path == "":
		return string(data)
	case json.Unmarshal(data, &object) == nil:
		return pick(object[step], rest)
	case json.Unmarshal(data, &list) != nil:
		return ""
	case step == "#":
		return strconv.Itoa(len(list))
	}
	var found []string
	for i, item := range list {
		if step == "_" || step == strconv.Itoa(i) {
			found = append(found, pick(item, rest))
		}
	}
	return strings.Join(found, ",")
}
