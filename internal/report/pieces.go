package report

import (
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// ListedPieces is the most pieces that a report lists: about a screenful.
const ListedPieces = 40

const knotsText = "%d (where the slope changes)"

// NoKnots stands for the number of knots of a function that has no such thing.
const NoKnots = -1

// Piece describes one piece of f.
func Piece(f *function.Func, piece partition.Region) string {
	texts := make([]string, len(piece.Laws))
	for o, law := range piece.Laws {
		texts[o] = f.Outputs[o] + " = " + f.Text(law)
	}
	return phrase.List(texts) + "  on  " + f.PolyhedronText(piece.Shape)
}

// Census reports the counts of pieces, and lists them if the listing has them all. No laws means that they were
// not counted.
func Census(cells, laws int64, knots int, knotsWithin rat.Rat, listing []string, s shard.Shard) string {
	var r page
	r.line("Pieces", "%d (convex parts of the domain, each with one linear formula)", cells)
	if laws > 0 {
		r.line("Formulas", "%d distinct", laws)
	}
	if knots != NoKnots {
		r.line("Knots", knotsText, knots)
	}
	if !knotsWithin.IsZero() {
		r.more("the regions jump, so the knots are those of a continuous function within " +
			decimal.AtMost(knotsWithin))
	}
	if listing != nil && cells > ListedPieces {
		listing = []string{"too many to list here; -o FILE.json writes them"}
	}
	r.more(listing...)
	r.shard(s, "the counts of all %d shards add up to the whole")
	return r.text()
}

// PiecesFile describes a written file of pieces, with what its format has to add.
func PiecesFile(path string, bytes int64, notes []string) string {
	var r page
	r.line("Wrote", "%s: %s", path, phrase.Plural(int(bytes), "byte"))
	r.more(notes...)
	return r.text()
}
