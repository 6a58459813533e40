package contracts

import (
	"slices"
	"strings"
	"time"
)

// BuiltinAgent is the principal of an agent that runs inside every node. It has
// no token, and no account can have its name.
type BuiltinAgent string

// The built-in agents.
const (
	AgentWebhooks     BuiltinAgent = "moot:webhooks"
	AgentDialogue     BuiltinAgent = "moot:dialogue"     // A0
	AgentInterpreter  BuiltinAgent = "moot:interpreter"  // A1, which A0 calls in process
	AgentEvaluator    BuiltinAgent = "moot:evaluator"    // A4
	AgentInvestigator BuiltinAgent = "moot:investigator" // A5
	AgentStructure    BuiltinAgent = "moot:structure"    // A6
	AgentMeaning      BuiltinAgent = "moot:meaning"      // A7
	AgentExplorer     BuiltinAgent = "moot:explorer"     // A8
)

// AllDomains is the domain in which a built-in agent claims. Its calls under the
// fence of a task, in that task's domain, act with the task's [Authorization].
const AllDomains = "*"

// The prefixes of the knowledge keys that built-in agents keep.
const (
	StructurePrefix = "structure/"
	MeaningPrefix   = "meaning/"
)

// BuiltinProfile is what the swarm knows about a built-in agent.
// It is for moot's own packages, and promises nothing.
type BuiltinProfile struct {
	Agent BuiltinAgent
	// Code is its short name, such as "A6".
	Code string
	// InProcess says that another agent calls it directly. It takes no tasks, and
	// makes no calls of its own.
	InProcess bool
	// AtOnce is how many tasks of one lane it holds at a time, so that slow ones
	// leave room for the others. A lane is a subscription, a table or a requester.
	AtOnce int
	// ByTable puts the tasks whose payload names a table, as table or else as
	// name, in that table's lane.
	ByTable bool
	// Gathers is how long a new task waits for the triggers that come with it. Such
	// an agent has one lane in a domain, and one task for a burst of changes.
	Gathers time.Duration
	// OneLane puts all of a domain's tasks in one lane, so that each finds what the last one left.
	OneLane bool
	// Keeps is the prefix of its knowledge keys, if it has any. An account needs
	// Edits to assert there.
	Keeps string
	Edits Permission
}

const gather = 400 * time.Millisecond

var builtinProfiles = []BuiltinProfile{
	{Agent: AgentWebhooks, AtOnce: 4},
	{Agent: AgentDialogue, Code: "A0", AtOnce: 8},
	{Agent: AgentInterpreter, Code: "A1", InProcess: true},
	{Agent: AgentEvaluator, Code: "A4", AtOnce: 1, Gathers: gather},
	{Agent: AgentInvestigator, Code: "A5", AtOnce: 1, Gathers: gather},
	{Agent: AgentStructure, Code: "A6", AtOnce: 1, ByTable: true, Keeps: StructurePrefix, Edits: MayEditStructure},
	{Agent: AgentMeaning, Code: "A7", AtOnce: 1, OneLane: true, Keeps: MeaningPrefix, Edits: MayJudgeConcepts},
	{Agent: AgentExplorer, Code: "A8", AtOnce: 1, Gathers: gather},
}

// BuiltinProfiles lists the built-in agents.
// It is for moot's own packages, and promises nothing.
func BuiltinProfiles() []BuiltinProfile { return slices.Clone(builtinProfiles) }

// Profile describes the agent. It is zero for a name that is none.
// It is for moot's own packages, and promises nothing.
func (a BuiltinAgent) Profile() BuiltinProfile {
	return profileWith(func(p BuiltinProfile) bool { return p.Agent == a })
}

// KeeperOf gives the agent under whose prefix a knowledge key is, or zero.
// It is for moot's own packages, and promises nothing.
func KeeperOf(key string) BuiltinProfile {
	return profileWith(func(p BuiltinProfile) bool { return p.Keeps != "" && strings.HasPrefix(key, p.Keeps) })
}

func profileWith(fits func(BuiltinProfile) bool) BuiltinProfile {
	if i := slices.IndexFunc(builtinProfiles, fits); i >= 0 {
		return builtinProfiles[i]
	}
	return BuiltinProfile{}
}

// answersTo reports whether a name is the agent's: "A6", "structure" or "moot:structure".
func (a BuiltinAgent) answersTo(name string) bool {
	return name != "" && (strings.EqualFold(name, a.Profile().Code) || strings.EqualFold(name, string(a)) || strings.EqualFold("moot:"+name, string(a)))
}

// Types lists the request types of the agent's tasks: its requests, and the
// events that reach it.
// It is for moot's own packages, and promises nothing.
func (a BuiltinAgent) Types() (types []string) {
	for _, r := range builtinRequests {
		if slices.Contains(r.Receivers, a) {
			types = append(types, r.Type)
		}
	}
	for _, e := range RoutedEvents() {
		if slices.Contains(e.agents(), a) {
			types = append(types, e.Type)
		}
	}
	return types
}
