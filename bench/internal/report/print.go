package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Print writes the run as tables.
func (r *Report) Print(to io.Writer) error {
	out := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	m := r.Machine
	fmt.Fprintf(out, "%s, %d cores, %.0f GiB, Linux %s, %s\n", m.CPU, m.Cores, m.MemoryGiB, m.Kernel, m.Go)
	fmt.Fprintf(out, "A 4 KiB append and fsync takes %.2f ms (p99 %.2f ms). The run took %.0f s.\n", m.FsyncMS, m.FsyncP99MS, r.Seconds)
	fmt.Fprintln(out, "Figures are medians, with the range in brackets.")
	var printed []string
	for _, row := range r.Rows {
		if !slices.Contains(printed, row.Case) {
			printed = append(printed, row.Case)
			r.printCase(out, row.Case)
		}
	}
	fmt.Fprintln(out, "\ntargets\t\twant\tgot\t")
	var skipped []string
	for _, v := range r.Targets {
		switch {
		case v.Got != nil:
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", v.Case, v.What, v.Want, number(*v.Got), v.Outcome)
		case v.Outcome == "failed":
			fmt.Fprintf(out, "%s\t%s\t%s\t\t%s\n", v.Case, v.What, v.Want, v.Outcome)
		default:
			skipped = append(skipped, v.Case)
		}
	}
	if len(skipped) > 0 {
		fmt.Fprintln(out, "Not run, or not with every system:", strings.Join(slices.Compact(skipped), ", "))
	}
	if slices.ContainsFunc(r.Rows, (*Row).disturbed) {
		fmt.Fprintln(out, "Other programs took over a fifth of the CPU in some rounds: measure again on a quiet machine.")
	}
	for _, f := range r.Failures {
		fmt.Fprintf(out, "\nFAILED %s %s: %s\n", f.Case, f.Subject, f.Error)
	}
	return out.Flush()
}

func (r *Row) disturbed() bool {
	others := r.figure(OtherCPU)
	return others != nil && others.Max > 20
}

// printCase has a column for each subject, or a line for each if they are many.
func (r *Report) printCase(out io.Writer, name string) {
	table := [][]string{{name, "set-up"}}
	var figures []string
	rows := slices.DeleteFunc(slices.Clone(r.Rows), func(row *Row) bool { return row.Case != name })
	for _, row := range rows {
		for _, f := range row.Figures {
			if !slices.Contains(figures, f.Name) {
				figures = append(figures, f.Name)
			}
		}
	}
	table[0] = append(table[0], figures...)
	for _, row := range rows {
		cells := []string{strings.TrimSuffix(row.Subject, " "+row.Setup), row.Setup}
		for _, figure := range figures {
			cells = append(cells, row.figure(figure).String())
		}
		table = append(table, cells)
	}
	if len(rows) <= 4 {
		turned := make([][]string, len(table[0]))
		for _, cells := range table {
			for i, cell := range cells {
				turned[i] = append(turned[i], cell)
			}
		}
		table = turned
	}
	fmt.Fprintln(out)
	for _, cells := range table {
		if strings.Join(cells[1:], "") != "" {
			fmt.Fprintln(out, strings.Join(cells, "\t"))
		}
	}
}

// String is the median and the range.
func (f *Figure) String() string {
	switch {
	case f == nil:
		return ""
	case len(f.Samples) == 1:
		return number(f.Median)
	}
	return fmt.Sprintf("%s (%s-%s)", number(f.Median), number(f.Min), number(f.Max))
}

func number(value float64) string {
	decimals := 2
	switch {
	case value >= 100 || value == float64(int(value)):
		decimals = 0
	case value >= 10:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
