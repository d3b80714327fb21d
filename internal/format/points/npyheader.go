package points

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
	"github.com/hinge-relu/hinge/internal/format/weights"
)

const npyMagic = "\x93NUMPY"

// npyHeader describes an array. It is parsed here because npyio allocates the
// length that a header claims, and panics when the keys come in another order.
type npyHeader struct {
	kind               byte // 'f', 'i' or 'u'
	itemBytes          int
	bigEndian, fortran bool
	shape              []int64
	start              int64 // of the data
}

var npyEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*('[^']*'|"[^"]*"|\([^)]*\)|\w+|\[)`)
})

func notNPY(cause string) error {
	return fault.Inputf("this is not a readable .npy file: %s; write it with numpy.save", cause)
}

func readNPYHeader(r io.ReaderAt, size int64) (h npyHeader, err error) {
	top := make([]byte, min(max(size, 0), bufferBytes))
	if n, err := r.ReadAt(top, 0); n < len(top) {
		return h, err
	}
	if len(top) < 12 || string(top[:6]) != npyMagic {
		return h, notNPY("it does not start like one")
	}
	from, length := int64(10), int64(binary.LittleEndian.Uint16(top[8:]))
	if top[6] > 1 {
		from, length = 12, int64(binary.LittleEndian.Uint32(top[8:]))
	}
	if h.start = from + length; top[6] < 1 || top[6] > 3 || h.start > int64(len(top)) {
		return h, notNPY("its header is damaged or of an unknown version")
	}
	entries := map[string]string{}
	for _, match := range npyEntry().FindAllStringSubmatch(string(top[from:h.start]), -1) {
		entries[match[1]] = strings.Trim(match[2], `'"()`)
	}
	if h.fortran = entries["fortran_order"] == "True"; len(entries) < 3 || !h.fortran && entries["fortran_order"] != "False" {
		return h, notNPY("its header lacks descr, fortran_order or shape")
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(entries["shape"], ",", " ")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(field, "L"), 10, 64)
		if err != nil || n < 0 {
			return h, notNPY("its shape is " + records.Quote(entries["shape"]))
		}
		h.shape = append(h.shape, n)
	}
	dtype := strings.TrimLeft(entries["descr"], "<>|=")
	if !slices.Contains(strings.Fields("f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8"), dtype) {
		return h, fault.Inputf("the dtype %s is not a plain float or integer; convert the array with astype(float)", records.Quote(entries["descr"]))
	}
	h.kind, h.itemBytes, h.bigEndian = dtype[0], int(dtype[1]-'0'), entries["descr"][0] == '>'
	return h, nil
}

func (h *npyHeader) shapeText() string {
	const most = 32 // dimensions, as in NumPy
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(h.shape[:min(len(h.shape), most)]), "[]"), " ", ", ") + ")"
}

// checkSize refuses a file that is not as long as its rows of the given number of items.
func (h *npyHeader) checkSize(size, columns int64) error {
	rows, rowBytes, dataBytes := h.shape[0], columns*int64(h.itemBytes), size-h.start
	if rows > dataBytes/rowBytes {
		return notNPY(fmt.Sprintf("it is cut short, with room for %d of its %d points", dataBytes/rowBytes, rows))
	}
	if extra := dataBytes - rows*rowBytes; extra > 0 {
		return notNPY(fmt.Sprintf("%d bytes follow its %d points, perhaps a second array", extra, rows))
	}
	return nil
}

// word returns the bits of an item.
func (h *npyHeader) word(item []byte) (w uint64) {
	switch {
	case h.bigEndian:
		for _, b := range item {
			w = w<<8 | uint64(b)
		}
	case len(item) == 8:
		w = binary.LittleEndian.Uint64(item)
	default:
		for i, b := range item {
			w |= uint64(b) << (8 * i)
		}
	}
	return w
}

func (h *npyHeader) signed(w uint64) int64 {
	spare := 64 - 8*h.itemBytes
	return int64(w<<spare) >> spare
}

func (h *npyHeader) float(w uint64) float64 {
	switch {
	case h.kind == 'i':
		return float64(h.signed(w))
	case h.kind == 'u':
		return float64(w)
	case h.itemBytes == 8:
		return math.Float64frombits(w)
	case h.itemBytes == 4:
		return float64(math.Float32frombits(uint32(w)))
	}
	return weights.Half(uint16(w))
}

// exact returns the value of an item, unless it is not finite.
func (h *npyHeader) exact(w uint64) (x rat.Rat, finite bool) {
	switch f := h.float(w); {
	case h.kind == 'i':
		return rat.Int(h.signed(w)), true
	case h.kind == 'u':
		return rat.FromInt(new(big.Int).SetUint64(w)), true
	case rat.Finite(f):
		return rat.FromFloat(f), true
	}
	return x, false
}

func notFinite(row int64, column int, value float64) error {
	return fault.Inputf("row %d, column %d (index [%d, %d]): %v is not a finite number; correct it, or remove the row",
		row+1, column+1, row, column, value)
}

// float64Header has the same length for every shape, so it can be written over.
func float64Header(rows, columns int) []byte {
	const length = 128 - 10
	dict := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, columns)
	return fmt.Appendf([]byte(npyMagic), "\x01\x00%c\x00%-*s\n", length, length-1, dict)
}
