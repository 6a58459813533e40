package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

// field is one field of an operation's input, as a flag.
type field struct {
	name, kind string
	required   bool
	texts      []string // as typed, one for each use of the flag
	orText     bool     // what is not JSON is a string
	orFile     bool     // what does not look like JSON names a file
}

func (f *field) flagName() string {
	if f.name == "data" { // --data is the node's folder, on every command
		return "base64"
	}
	return strings.ReplaceAll(f.name, "_", "-")
}

func (f *field) Type() string   { return f.kind }
func (f *field) String() string { return strings.Join(f.texts, ",") }

func (f *field) repeats() bool { return f.kind == "list" || f.kind == "ints" || f.kind == "jsons" }

func (f *field) Set(text string) error {
	if len(f.texts) > 0 && !f.repeats() {
		return errors.New("it is given twice: keep one")
	}
	f.texts = append(f.texts, text)
	return nil
}

func kindOf(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[contracts.Duration]():
		return "duration"
	case reflect.TypeFor[contracts.When]():
		return "time"
	case reflect.TypeFor[[]string]():
		return "list"
	case reflect.TypeFor[[]int]():
		return "ints"
	case reflect.TypeFor[[]json.RawMessage](), reflect.TypeFor[contracts.Pieces]():
		return "jsons"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return kindOf(t.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "bool"
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "int"
	case reflect.Float64:
		return "number"
	default:
		return "json"
	}
}

func (f *field) value() (json.RawMessage, error) {
	var items [][]byte
	for _, text := range f.texts {
		parts := []string{text}
		// Lists of names are split at commas. Those called _list hold sentences.
		if f.kind == "ints" || f.kind == "list" && !strings.HasSuffix(f.name, "_list") {
			parts = strings.Split(text, ",")
		}
		for _, part := range parts {
			item, err := f.item(part)
			if err != nil {
				return nil, invalid("%s: %w", f.name, err)
			}
			items = append(items, item)
		}
	}
	if f.repeats() {
		return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(","))), nil
	}
	return items[0], nil
}

func (f *field) item(text string) ([]byte, error) {
	switch f.kind {
	case "bool":
		on, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%q is neither true nor false", text)
		}
		return strconv.AppendBool(nil, on), nil
	case "int", "ints":
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a whole number", text)
		}
		return strconv.AppendInt(nil, n, 10), nil
	case "number":
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, fmt.Errorf("%q is not a number such as 1.5", text)
		}
		return strconv.AppendFloat(nil, n, 'g', -1, 64), nil
	case "json", "jsons":
		if f.orFile && text != "-" && !json.Valid([]byte(text)) && strings.IndexAny(strings.TrimSpace(text), "{@") != 0 {
			text = "@" + text
		}
		if !f.orText || json.Valid([]byte(text)) {
			return readJSON(text)
		}
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return nil, fmt.Errorf("%q is not UTF-8", text)
	}
	return quoted, nil
}

// readArgument takes a text itself, @FILE, or - for standard input.
func readArgument(argument string) ([]byte, error) {
	var source io.Reader = strings.NewReader(argument)
	if path, isFile := strings.CutPrefix(argument, "@"); isFile || argument == "-" {
		file, err := openText(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(source, contracts.MaxBatchBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > contracts.MaxBatchBytes {
		return nil, contracts.ErrTooLarge.Errorf("a payload may have %d bytes: store large data elsewhere and pass a reference", contracts.MaxPayloadBytes)
	}
	return text, nil
}

func readJSON(argument string) ([]byte, error) {
	text, err := readArgument(argument)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, fmt.Errorf(`%.60q is not JSON (%w): write '{"a":1}', '"some text"', @FILE, or - for standard input`, text, err)
	}
	return compact.Bytes(), nil
}

// input is an operation's fields. Each is a flag, and some are arguments too.
type input struct {
	op         *contracts.Operation
	fields     []*field
	positional []string
}

func defineInput(cmd *cobra.Command, op *contracts.Operation, positional []string) *input {
	in := &input{op: op, positional: positional}
	for member := range op.InputType().Fields() {
		name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
		f := &field{name: name, kind: kindOf(member.Type), required: options == ""}
		in.fields = append(in.fields, f)
		flag := cmd.Flags().VarPF(f, f.flagName(), "", member.Tag.Get("help"))
		if flag.Hidden = slices.Contains(positional, name); f.kind == "bool" {
			flag.NoOptDefVal, flag.DefValue = "true", "false"
		}
		if values := choicesOf(member.Type); values != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
		}
	}
	return in
}

// dropFlags takes away the flags that the command fills itself, or has no use for.
func dropFlags(cmd *cobra.Command, names ...string) {
	all := cmd.Flags()
	cmd.ResetFlags()
	cmd.Flags().SortFlags = all.SortFlags
	all.VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(names, f.Name) {
			cmd.Flags().AddFlag(f)
		}
	})
}

func choicesOf(t reflect.Type) []string {
	switch t {
	case reflect.TypeFor[contracts.TaskState]():
		return []string{"queued", "bidding", "claimed", "waiting", "done", "canceled"}
	case reflect.TypeFor[contracts.ContractKind]():
		return []string{"request", "event"}
	case reflect.TypeFor[contracts.ResultStatus]():
		return []string{"ok", "partial", "needs_user", "failed"}
	case reflect.TypeFor[contracts.Trigger]():
		return []string{"cron", "event", "manual"}
	case reflect.TypeFor[contracts.ScheduleStatus]():
		return []string{"active", "paused", "retired"}
	case reflect.TypeFor[contracts.Role]():
		return []string{"admin", "learner", "reader", "agent"}
	case reflect.TypeFor[contracts.GateStatus]():
		return []string{"pending", "approved", "rejected", "expired", "revoked", "used", "plan_changed"}
	case reflect.TypeFor[contracts.ConflictStatus]():
		return []string{"open", "resolved"}
	case reflect.TypeFor[contracts.Rule]():
		return []string{"majority", "supermajority", "unanimous", "weighted"}
	case reflect.TypeFor[contracts.Outcome]():
		return []string{"open", "accepted", "rejected", "timed_out"}
	case reflect.TypeFor[contracts.Judgement]():
		return []string{"right", "wrong"}
	case reflect.TypeFor[contracts.DemandStatus]():
		return []string{"open", "met", "closed"}
	case reflect.TypeFor[contracts.Egress]():
		return []string{"nothing", "column_names", "values"}
	case reflect.TypeFor[contracts.Tier]():
		return []string{"candidate", "confirmed", "approved"}
	}
	return nil
}

func (in *input) field(name string) *field {
	if i := slices.IndexFunc(in.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return in.fields[i]
	}
	return nil
}

// take gives the arguments to their fields. A list takes all that are left.
func (in *input) take(cmd *cobra.Command, args []string) error {
	for _, name := range in.positional {
		for f := in.field(name); len(args) > 0 && (len(f.texts) == 0 || f.kind == "list"); args = args[1:] {
			f.texts = append(f.texts, args[0])
		}
	}
	if len(args) > 0 {
		for _, f := range in.fields {
			// Such a flag leaves the word behind it to the arguments.
			if flag := cmd.Flag(f.flagName()); flag != nil && flag.NoOptDefVal != "" && slices.Equal(f.texts, []string{flag.NoOptDefVal}) {
				return invalid("%q is one argument too many: write %q, and any value of --%s as --%[3]s=VALUE", args[0], usageOf(cmd), flag.Name)
			}
		}
		return invalid("%q is one argument too many: write %q, and put JSON in single quotes", args[0], usageOf(cmd))
	}
	if f := in.field("fence"); f != nil && len(f.texts) == 0 && inherited(cmd, wrap.FenceVariable) != "" {
		f.texts = []string{inherited(cmd, wrap.FenceVariable)}
	}
	for _, f := range in.fields {
		if f.required && len(f.texts) == 0 && slices.Contains(in.positional, f.name) {
			return invalid("%s is missing: write %q", f.name, usageOf(cmd))
		}
	}
	return nil
}

// encode gives the input as JSON, and as the swarm would read it. Bad input is
// so refused even when no node is running.
func (in *input) encode() (json.RawMessage, contracts.Input, error) {
	var members [][]byte
	for _, f := range in.fields {
		if len(f.texts) > 0 {
			value, err := f.value()
			if err != nil {
				return nil, nil, err
			}
			members = append(members, fmt.Appendf(nil, "%q:%s", f.name, value))
		}
	}
	object := fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
	decoded, err := in.op.Decode(object)
	return object, decoded, err
}
