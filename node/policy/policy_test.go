package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

func decide(p *Policy, value string) string {
	vote, reason := p.Decide(
		contracts.Proposal{Value: json.RawMessage(value), Topic: "deploy", Domain: "ops", Proposer: "ann", Rule: "majority", Roster: []contracts.Voter{{Voter: "member:ash"}}},
		Member{Name: "ash", Labels: map[string]string{"zone": "eu"}, Capacity: map[string]int{"gpu": 2}, Load: 7})
	return string(vote) + " " + reason
}

func TestEveryRuleMustHoldAndWhatFailsIsANo(t *testing.T) {
	for _, c := range []struct{ policy, value, want string }{
		{`topic == "deploy" && domain == "ops" && proposer == "ann" && rule == "majority" && subject == ""`, `1`, "yes"},
		{"labels.zone == value.zone\nvalue.gpus <= capacity.gpu\nload == 7\n'member:' + member in voters", `{"zone":"eu","gpus":2}`, "yes"},
		{"true\n\n# Too dear.\nvalue.cost < 100\nfalse", `{"cost":100.5}`, "no line 4: Too dear."},
		{"// Of another rule.\ntrue\nvalue  ==  9007199254740993", `9007199254740992`, "no line 3: value == 9007199254740993"},
		{"value > 1 &&\nvalue < 3\n&& value != 0\nall([1, 2], {\n  # > 0\n})", `2`, "yes"},
		{"  value > 1\n    or false\n  let most = 1;\n  value < most", `2`, "no line 3"},
		{`value.name matches "^[a-z]+$" && sum(value.n, # * 2) == 6 && len(filter(value.n, # > 1)) == 1`, `{"name":"a","n":[1,2]}`, "yes"},
		{"true\nvalue.cost < 100", `{}`, "no the policy failed at line 2: invalid operation"},
		{"# Trop \xe9lev\xe9.\nvalue < 1 // a remark", `2`, "no line 2: Trop lev."},
		{"value.cost < 100", `"text"`, "no the policy failed at line 1"},
		{"value.ok", `{"ok":"yes"}`, "no the policy failed at line 1: the rule gave neither"},
		{"value.ok", `{}`, "no the policy failed at line 1: the rule gave neither"},
		{"all(value, all(value, all(value, # == 0)))", "[0" + strings.Repeat(",0", 5000) + "]", "no the policy failed at line 1: it ran too long"},
		{"len(1..value) > 0", `2000000000`, "no the policy failed at line 1: memory budget"},
	} {
		p, err := Compile(c.policy)
		if err != nil {
			t.Errorf("%q: %v", c.policy, err)
		} else if got := decide(p, c.value); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q gave %q, want %q", c.policy, got, c.want)
		}
	}
	if got := decide(nil, `1`); got != "yes " {
		t.Errorf("no policy gave %q", got)
	}
}

func TestAPolicyThatDoesNotCompileNamesItsLine(t *testing.T) {
	for policy, want := range map[string]string{
		"true\n\n# why\nvalu.cost < 1":  "line 4: unknown name valu",
		"true\nvalue.cost <":            "line 2: the rule is not finished",
		"true\n(value.cost < 1\ntrue":   "line 3, in the rule that starts on line 2",
		"true &&\n\n  load == 'high'":   "line 3, in the rule that starts on line 1",
		"true\nload + 1":                "line 2: the rule gives int",
		"true\ntopic matches value":     "line 2: the pattern",
		"true\nlen(uniq(value)) > 1":    "line 2: unknown name uniq",
		"true\nvalue == 'open\ntrue":    "line 2",
		"# caf\xe9\nvalue != 'caf\xe9'": "line 2: the rule is not UTF-8",
		"true\nload < 5 # busy":         "line 2: # starts a comment only",
		"true\n  # busy\nload < 5":      "line 2: # starts a comment only",
		"# nothing but a comment\n\n  ": "no rule",
	} {
		if _, err := Compile(policy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", policy, err, want)
		}
	}
}

func TestAFileIsReadAsWindowsSavesIt(t *testing.T) {
	const text = "# Small.\r\nvalue < 2\r\n"
	for _, saved := range []string{"\ufeff" + text, "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		path := filepath.Join(t.TempDir(), "policy")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if p, err := Load(path); err != nil || decide(p, `2`) != "no line 2: Small." {
			t.Errorf("%q gave %v", saved, err)
		}
	}
}
