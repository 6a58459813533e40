package work

import (
	"errors"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	// treeReads bounds the calls for one tree, each of up to 1,000 tasks or 8 MiB.
	treeReads = 3
	// A tree shows about treeSize tasks, and at most childrenShown below one.
	treeSize      = 200
	childrenShown = 50
)

type tree struct {
	Roots             []*branch
	Count, Unfinished int
	// Partial says that older tasks of the tree were not read.
	Partial bool
}

type branch struct {
	contracts.Task
	Current  bool
	Children []*branch
	// Hidden counts the children that are not shown.
	Hidden int
	// leads says that the current task is this one, or below it.
	leads bool
}

// treeAround reads the tasks that share a root with a task.
func treeAround(v *site.Visit, task contracts.Task) (tree, error) {
	if !v.Can(contracts.TaskList.Operation) {
		return tree{}, nil
	}
	var tasks []contracts.Task
	in := contracts.ListTasks{Tree: task.Request.RequestID, Limit: contracts.MaxPageItems}
	for range treeReads {
		page, err := v.Client.TaskList(v.Context(), in)
		if errors.Is(err, contracts.ErrDenied) { // the token is narrowed to some types
			return tree{}, nil
		}
		if err != nil {
			return tree{}, err
		}
		if tasks, in.After = append(tasks, page.Items...), page.Next; in.After == "" {
			break
		}
	}
	if !slices.ContainsFunc(tasks, func(t contracts.Task) bool { return t.Request.RequestID == in.Tree }) {
		tasks = append(tasks, task)
	}
	slices.Reverse(tasks)
	grown := grow(tasks, in.Tree)
	grown.Partial = in.After != ""
	return grown, nil
}

// grow takes tasks oldest first. One whose parent is not among those before it
// becomes a root, so an id that was used twice makes no loop.
func grow(tasks []contracts.Task, current string) tree {
	grown, top, byID := tree{Count: len(tasks)}, &branch{}, map[string]*branch{}
	parents := map[*branch]*branch{}
	for _, task := range tasks {
		b, parent := &branch{Task: task, Current: task.Request.RequestID == current}, byID[task.Request.CauseRef]
		if parent == nil {
			parent = top
		}
		parent.Children, parents[b], byID[task.Request.RequestID] = append(parent.Children, b), parent, b
		for up := b; b.Current && up != nil; up = parents[up] {
			up.leads = true
		}
		if !task.State.Finished() {
			grown.Unfinished++
		}
	}
	// Level by level, so that a large tree keeps its outline.
	room := treeSize
	for queue := []*branch{top}; len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		all := b.Children
		b.Children = nil
		for i, child := range all {
			if child.leads || i < childrenShown && (room > 0 || b.Current) {
				b.Children, queue, room = append(b.Children, child), append(queue, child), room-1
			}
		}
		b.Hidden = len(all) - len(b.Children)
	}
	grown.Roots = top.Children
	return grown
}
