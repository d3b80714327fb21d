package fault

// Input past these limits is refused as Input, with the limit named.
const (
	MaxFileBytes    = 2 << 30    // a file, also once decompressed
	MaxRows         = 20_000_000 // rows of a table
	MaxDigits       = 1000       // significant digits of a number in foreign text
	MaxExponent     = 5000       // its decimal exponent, either sign
	MaxNesting      = 1000       // depth of brackets, calls and files that use files
	MaxNodes        = 10_000_000 // nodes of an expression
	MaxConstantBits = 1_000_000  // a constant computed by a formula
)
