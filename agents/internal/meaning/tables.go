package meaning

import (
	"context"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/contracts"
)

const (
	mostProposed = 12 // for one table
	// staleBecause starts the reason with which A7 marks a concept stale.
	staleBecause = "it needs "
)

// longForms has the short words of headers that the grammar does not know by itself.
const longForms = `sku:stock keeping unit,cogs:cost of goods sold,vat:value added tax,gdp:gross domestic product,bmi:body mass index,mpg:miles per gallon,
dob:date of birth,eta:estimated time of arrival,msrp:retail price,rrp:retail price,mrr:monthly recurring revenue,arr:annual recurring revenue,
ltv:lifetime value,ctr:click through rate,nps:net promoter score,roi:return on investment,fte:full time equivalent,gpa:grade point average,
bal:balance,pmt:payment,pymt:payment,whs:warehouse,whse:warehouse,wh:warehouse,mfr:manufacturer,mfg:manufacturer,ctry:country,cntry:country,rgn:region,
prc:price,shp:shipping,frt:freight,sts:status,dur:duration,freq:frequency,prio:priority,lvl:level,lang:language,supp:supplier,vend:vendor,
comm:commission,ccy:currency,uom:unit of measure,dest:destination,src:source,pax:passengers,div:division,proj:project,cap:capacity,alt:altitude`

func (w *work) takeTable(ctx context.Context, in contracts.TableEvent) error {
	if err := w.follow(ctx); err != nil {
		return err
	}
	if err := w.retryDocuments(ctx); err != nil {
		return err
	}
	if err := w.nameColumns(ctx, in.Table); err != nil {
		return err
	}
	return w.commitAfterDrafts(ctx)
}

func (w *work) takeStructure(ctx context.Context, _ contracts.TableEvent) error {
	if err := w.follow(ctx); err != nil {
		return err
	}
	if err := w.retryDocuments(ctx); err != nil {
		return err
	}
	return w.commitAfterDrafts(ctx)
}

// follow compares all concepts with the tables as they are now, so that the order
// of events does not matter. What comes back is a candidate: only a person raises a tier.
func (w *work) follow(ctx context.Context) error {
	for _, e := range w.book.concepts() {
		table, lost := w.view.Table(e.Says.Table), lacks(w.view, e.Says)
		if e.Says.Source == contracts.SourceColumn && !catalog.Confirmed(e.KnowledgeItem) && w.tableWithColumn(e.Says.Name) != "" {
			lost = "a name that no column has"
		}
		switch {
		case table == nil && len(w.job.Authorization.AllowedTypes) > 0 && !w.lostTable(e.Says.Table):
			// It may only be hidden from this task.
		case lost != "" && stands(e):
			e.Tier = contracts.TierStale
			w.put(e, staleBecause+lost)
		case lost != "":
		case stands(e) && table.DataType != e.Says.DataType:
			e.Says.DataType, e.Tier = table.DataType, contracts.TierCandidate
			w.put(e, "")
		case e.Tier == contracts.TierStale:
			if err := w.revive(ctx, e, table.DataType); err != nil {
				return err
			}
		}
	}
	return nil
}

// lostTable reports that the task's own event says that a table was deleted.
func (w *work) lostTable(name string) bool {
	var event struct {
		Payload contracts.TableEvent `json:"payload"`
	}
	return w.job.Decode(&event) == nil && event.Payload.Deleted && event.Payload.Table == name
}

// revive brings back what A7 has marked stale, and leaves alone what a person has.
func (w *work) revive(ctx context.Context, e entry, dataType string) error {
	changes, err := w.history(ctx, e.Key)
	if err != nil || len(changes) == 0 {
		return err
	}
	if last := changes[len(changes)-1]; last.Principal == string(contracts.AgentMeaning) && strings.HasPrefix(last.Reason, staleBecause) {
		e.Tier, e.Says.DataType = contracts.TierCandidate, dataType
		d := w.put(e, "")
		d.asserts, d.evidence = true, evidenceOf(e)
	}
	return nil
}

// nameColumns proposes the long forms of short headers. It takes only a name with
// which a question is declined now, so no question that has an answer gets another.
func (w *work) nameColumns(ctx context.Context, name string) error {
	table, proposed := w.view.Table(name), 0
	if table == nil {
		return nil
	}
	for _, column := range table.Columns {
		long := spellOut(column.Name)
		if long == "" || len(w.book.called(long, "")) > 0 || w.tableWithColumn(long) != "" {
			continue
		}
		tables, err := w.load(ctx, long, name, "")
		if err != nil {
			return err
		}
		if reading := interpreter.Interpret(tables, interpreter.Request{Text: "list the " + long}); len(reading.Unknown) == 0 {
			continue
		}
		err = w.define(ctx, saying{
			name: long, words: column.Name, table: name, value: &contracts.Expression{Op: contracts.OpColumn, Column: column.Name},
			evidence: contracts.ConceptEvidence{Source: contracts.SourceColumn, Said: brief(column.Name)},
		})
		if proposed++; err != nil && !refused(err) {
			return err
		} else if proposed == mostProposed {
			break
		}
	}
	return nil
}

// spellOut gives a header with its short words written out, or "" if it has none.
func spellOut(header string) string {
	words := strings.FieldsFunc(strings.ToLower(header), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
	if len(words) == 1 && spelling(header) != "" && strings.Contains(spelling(header), " ") {
		words = strings.Fields(spelling(header))
	}
	short := slices.Clone(words)
	for pair := range strings.SplitSeq(longForms, ",") {
		word, long, _ := strings.Cut(strings.TrimSpace(pair), ":")
		if i := slices.Index(short, word); i >= 0 {
			words[i] = long
		}
	}
	if slices.Equal(words, short) {
		return ""
	}
	return strings.Join(words, " ")
}
