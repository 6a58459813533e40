package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
)

func (a *app) swarm() *cobra.Command {
	return group("swarm", "The same commands under their operations' names", "moot swarm status", a.status(), a.doctor(), a.ca(), a.leave(), a.remove(), a.backup())
}

func (a *app) status() *cobra.Command {
	return operation(a, contracts.SwarmStatus, verb{"status", "", "moot status\nmoot status --json | jq -r .leader"}, func(s contracts.Status) {
		a.screen.Fields("leader", cmp.Or(s.Leader, "none"), "term", count(s.Term),
			"failures tolerated", strconv.Itoa(s.FailuresTolerated), "answered by", s.Node)
		a.screen.Line("")
		table(a, "NAME ROLE ALIVE STANDING APPLIED HTTP", func(m contracts.Member) []string {
			return []string{m.Name, string(m.Role), yesNo(m.Alive), m.Standing, count(m.AppliedIndex), m.HTTP}
		})(contracts.Page[contracts.Member]{Items: s.Members})
		for _, problem := range s.Problems {
			a.screen.Line("problem: %s", problem)
		}
	})
}

func (a *app) members() *cobra.Command {
	cmd := operation(a, contracts.SwarmStatus, verb{"members", "", "moot members"}, func(s contracts.Status) {
		table(a, "NAME ROLE ALIVE STANDING ID CLUSTER HTTP VERSION LABELS CAPACITY BOOKED", func(m contracts.Member) []string {
			return []string{m.Name, string(m.Role), yesNo(m.Alive), m.Standing, m.ID, m.Cluster, m.HTTP, m.Version, joinPairs(m.Labels), joinPairs(m.Capacity), joinPairs(m.Booked)}
		})(contracts.Page[contracts.Member]{Items: s.Members})
	})
	cmd.Short, cmd.Long = "List the members, with their addresses, labels and booked capacity", ""
	return cmd
}

func joinPairs[Value string | int](pairs map[string]Value) string {
	var texts []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		texts = append(texts, fmt.Sprintf("%s=%v", key, pairs[key]))
	}
	return strings.Join(texts, ",")
}

func (a *app) ca() *cobra.Command {
	return operation(a, contracts.SwarmCA, verb{"ca", "", "moot ca > swarm.pem\nmoot status --addr https://ash:7400 --ca swarm.pem"},
		func(out contracts.Authority) { a.screen.Text(out.Certificate) })
}

func (a *app) leave() *cobra.Command {
	return operation(a, contracts.SwarmLeave, verb{"leave", "", "moot leave\nmoot leave --addr https://birch:7400"},
		func(out contracts.Removed) { a.screen.Line("%s has left the swarm.", out.Name) })
}

func (a *app) remove() *cobra.Command {
	return operation(a, contracts.SwarmRemove, verb{"remove NAME", "name", "moot remove birch"},
		func(out contracts.Removed) { a.screen.Line("%s is removed from the swarm.", out.Name) })
}

func (a *app) keygen() *cobra.Command {
	cmd := command("keygen", "Print a secret for nodes that start with --peers", "(umask 077; moot keygen > swarm.secret)")
	cmd.Run = func(*cobra.Command, []string) { a.screen.Line("%s", moot.NewSecret()) }
	return cmd
}

func (a *app) keys() *cobra.Command {
	return group("keys", "Replace the key that encrypts gossip", "moot keys rotate",
		operation(a, contracts.KeysRotate, verb{"rotate", "", "moot keys rotate"}, func(out contracts.RotatedKey) {
			a.screen.Line("The gossip key is now %s. Earlier keys are refused by %s.", out.KeyID, strings.Join(out.Members, ", "))
			for _, name := range out.Absent {
				a.screen.Line("%s did not answer, and takes the key when it next reaches another member.", name)
			}
		}))
}
