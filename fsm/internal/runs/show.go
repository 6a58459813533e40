package runs

import (
	"encoding/json"
	"iter"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// ServeList makes an operation the list of an agent's runs, whose briefs are of the type T.
func ServeList[T any](r *ops.Registry, agent contracts.BuiltinAgent, op contracts.Op[contracts.ListRuns, contracts.Page[contracts.Run[T]]]) {
	ops.Read(r, op, func(tx *store.Tx, c *ops.Call, in *contracts.ListRuns) (*contracts.Page[contracts.Run[T]], error) {
		return List[T](tx, c, agent, in)
	})
}

// List is the handler of [ServeList], for an area that adds to what is shown.
func List[T any](tx *store.Tx, c *ops.Call, agent contracts.BuiltinAgent, in *contracts.ListRuns) (*contracts.Page[contracts.Run[T]], error) {
	after, err := strconv.ParseUint(in.After, 10, 64)
	if err != nil && in.After != "" {
		return nil, contracts.ErrInvalid.Errorf("after is not the next of a page: give that, or leave it out")
	}
	pager := ops.NewPager[contracts.Run[T]](in.Limit)
	for r := range visible(tx, &c.Caller, string(agent), in.Target, after) {
		r.triggers = r.triggers[:1]
		shown, err := show[T](r, r.brief)
		if err != nil {
			return nil, err
		}
		if !pager.Add(shown, strconv.FormatUint(r.id, 10), ops.TextSize(r.brief)+4096) {
			break
		}
	}
	return pager.Page(), nil
}

// ServeGet makes an operation the read of one of an agent's runs, whose reports are of the type T.
func ServeGet[T, Out any](r *ops.Registry, agent contracts.BuiltinAgent, op contracts.Op[contracts.GetRun, Out], wrap func(contracts.Run[T]) *Out) {
	ops.Read(r, op, func(tx *store.Tx, c *ops.Call, in *contracts.GetRun) (*Out, error) {
		shown, err := Get[T](tx, c, agent, in)
		return wrap(shown), err
	})
}

// Get is the same for [ServeGet].
func Get[T any](tx *store.Tx, c *ops.Call, agent contracts.BuiltinAgent, in *contracts.GetRun) (contracts.Run[T], error) {
	r, err := find(tx, &c.Caller, string(agent), in)
	if err != nil {
		return contracts.Run[T]{}, err
	}
	return show[T](r, bodies.Get(tx, keyOf(r.agent, r.id)).report)
}

// visible yields the runs that a principal may know of, newest first: those about
// a target if it is given, and below a number if that is.
func visible(tx *store.Tx, p *ops.Principal, agent, target string, below uint64) iter.Seq[*run] {
	var from store.Parts
	if below != 0 {
		from = store.Parts(store.K().Uint(^below))
	}
	return func(yield func(*run) bool) {
		if target == "" {
			for _, r := range heads.After(tx, store.K().Str(agent), from) {
				if p.Sees(r.label) && !yield(r) {
					return
				}
			}
			return
		}
		for key := range byTarget.After(tx, targetKey(agent, target), from) {
			if r := heads.Get(tx, keyOf(agent, ^key.Uint())); p.Sees(r.label) && !yield(r) {
				return
			}
		}
	}
}

func newest(tx *store.Tx, p *ops.Principal, agent, target string) *run {
	for r := range visible(tx, p, agent, target, 0) {
		return r
	}
	return nil
}

func find(tx *store.Tx, p *ops.Principal, agent string, in *contracts.GetRun) (r *run, _ error) {
	if in.ID == 0 {
		r = newest(tx, p, agent, in.Target)
	} else {
		r = heads.Get(tx, keyOf(agent, in.ID))
	}
	if r == nil || !p.Sees(r.label) {
		return nil, contracts.ErrNotFound.Errorf("there is no such run: the list shows those that are kept, which are the last %d of each target", contracts.MaxRunsOfTarget)
	}
	return r, nil
}

func show[T any](r *run, report string) (contracts.Run[T], error) {
	out := contracts.Run[T]{ID: r.id, Target: r.target, Trigger: r.triggers[0].show(), Joined: r.joined, FinishedAt: ops.Time(r.finishedAt)}
	for _, t := range r.triggers[1:] {
		out.JoinedBy = append(out.JoinedBy, t.show())
	}
	err := json.Unmarshal([]byte(report), &out.Report)
	return out, err
}

func (t trigger) show() contracts.RunTrigger {
	return contracts.RunTrigger{
		RequestID: t.ID, RequestType: t.Type, Requester: t.Requester, Schedule: t.Schedule, Duplicates: t.Duplicates, SubmittedAt: ops.Time(t.SubmittedAt),
	}
}

func read(tx *store.Tx, c *ops.Call, in *contracts.GetRun) (*contracts.KeptRun, error) {
	r, err := find(tx, &c.Caller, c.Caller.Account, in)
	if err != nil {
		return nil, err
	}
	b := bodies.Get(tx, keyOf(r.agent, r.id))
	shown, err := show[json.RawMessage](r, b.report)
	return &contracts.KeptRun{Run: shown, Memo: ops.JSON(b.memo)}, err
}

func showKept(tx *store.Tx, c *ops.Call, _ *contracts.KeepRun, r *receipt) (*contracts.KeptRun, error) {
	return read(tx, c, &contracts.GetRun{ID: r.id})
}

func showJoined(tx *store.Tx, c *ops.Call, _ *contracts.JoinRun, r *receipt) (*contracts.JoinedRun, error) {
	if r.id == 0 || heads.Get(tx, keyOf(c.Caller.Account, r.id)) == nil {
		return &contracts.JoinedRun{}, nil
	}
	last, err := read(tx, c, &contracts.GetRun{ID: r.id})
	return &contracts.JoinedRun{Joined: r.joined, Last: last}, err
}
