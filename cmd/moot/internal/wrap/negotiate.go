package wrap

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/contracts"
)

// The beginnings of the variables that tell a program of a resource.
const (
	UnitsPrefix  = "MOOT_RESOURCE_"
	AmountPrefix = "MOOT_AMOUNT_"
)

// environment leaves out the units of any task under which the worker itself runs.
func (w Worker) environment(task contracts.Task, more ...string) []string {
	env := slices.DeleteFunc(w.Agent.environment(task.Fence), func(entry string) bool {
		return strings.HasPrefix(entry, UnitsPrefix) || strings.HasPrefix(entry, AmountPrefix)
	})
	env = append(env, RequestVariable+"="+task.Request.RequestID, "MOOT_REQUEST_TYPE="+task.Request.RequestType)
	return slices.Concat(env, resourcesOf(task), more)
}

// resourcesOf gives the variables for what a task needs, and the units that it has.
func resourcesOf(task contracts.Task) (env []string) {
	if task.Needs == nil {
		return nil
	}
	for resource, amount := range task.Needs.Resources {
		name := contracts.ResourceVariable(resource)
		env = append(env, AmountPrefix+name+"="+strconv.Itoa(amount))
		var units []string
		for _, unit := range task.Units[resource] {
			units = append(units, strconv.Itoa(unit))
		}
		if units != nil {
			env = append(env, UnitsPrefix+name+"="+strings.Join(units, ","))
		}
	}
	return env
}

// Bid is an [agents.Bidder]. It runs BidLine in the system's shell.
func (w Worker) Bid(ctx context.Context, task contracts.Task) (contracts.Cost, error) {
	request, err := requestOf(task)
	if err != nil {
		return "", err
	}
	shell := []string{"sh", "-c", w.BidLine}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/C", w.BidLine}
	}
	output, errorTail := newCapture(), &tail{copyTo: w.Stderr}
	group, err := w.Watch.Start(procs.Command{
		Args: shell, Stdin: bytes.NewReader(request), Stdout: output, Stderr: errorTail,
		Env: w.environment(task, FenceVariable+"="),
	})
	if err != nil {
		return "", err
	}
	select {
	case <-group.Exited():
	case <-output.full:
		group.Kill()
	case <-ctx.Done():
		group.Kill()
	}
	exit := group.Wait()
	cost := contracts.Cost(strings.TrimSpace(strings.TrimPrefix(string(output.data), "\ufeff")))
	if strings.HasPrefix(string(cost), ".") { // as bc writes it
		cost = "0" + cost
	}
	switch {
	case exit.Code > 1:
		return "", fmt.Errorf("--bid ended with %s", strings.TrimSuffix(exit.Text+": "+errorTail.text(), ": "))
	case exit.Code != 0 || cost == "":
		return "", nil
	}
	return cost, cost.Check()
}
