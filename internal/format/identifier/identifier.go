// Package identifier makes users' text safe for generated source files: as the
// name of a function, or inside a comment.
package identifier

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// From returns a Valid name that resembles stem, which it keeps if it is one.
func From(stem string) string {
	if Valid(stem) {
		return stem
	}
	unaccented := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(stem))
	name := strings.Trim(strings.Join(strings.FieldsFunc(unaccented, isForeign), "_"), "_")
	switch {
	case name == "":
		return "net"
	case !Valid(name):
		return "net_" + name
	}
	return name
}

// Valid reports whether name can name an external function in C and, with a
// suffix such as _1, a function in SMT-LIB.
func Valid(name string) bool {
	return name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, isForeign) && !reserved(name)
}

func isForeign(r rune) bool {
	return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// Quote returns name as a short line of printable ASCII in double quotes. It
// can neither end nor continue a comment that runs to the end of its line.
func Quote(name string) string {
	if len(name) > 48 { // LP readers limit the length of a line
		name = strings.ToValidUTF8(name[:45], "") + "..."
	}
	return strings.ReplaceAll(strconv.QuoteToASCII(name), "??", `?\x3f`) // no trigraphs
}

func reserved(name string) bool {
	if slices.Contains(strings.Fields(keywords+library+mathematics), name) {
		return true
	}
	stem := name[:len(name)-1]
	return strings.ContainsAny(name[len(stem):], "fl") && slices.Contains(strings.Fields(mathematics), stem)
}

// The keywords of C, of C++, from which firmware calls C, and of SMT-LIB.
const keywords = `
alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false
float for goto if inline int long main nullptr register restrict return short signed sizeof static static_assert
struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while linux unix i386
and and_eq bitand bitor catch class compl concept const_cast consteval constinit decltype delete dynamic_cast explicit
export friend mutable namespace new noexcept not not_eq operator or or_eq private protected public reinterpret_cast
requires static_cast template this throw try typeid typename using virtual xor xor_eq
as distinct exists forall ite let match mod par`

// Names that compilers know without a header, or that a caller's headers declare.
const library = `
NULL EOF FILE INFINITY NAN assert errno complex imaginary offsetof size_t ptrdiff_t wchar_t stdin stdout stderr
abort abs aligned_alloc alloca atexit atof atoi atol atoll bsearch calloc div exit free getenv imaxabs labs ldiv llabs
lldiv malloc posix_memalign qsort rand random realloc srand strtod strtof strtol strtoll strtoul strtoull system
clearerr fclose feof ferror fflush fgetc fgetpos fgets fopen fprintf fputc fputs fread freopen fscanf fseek fsetpos ftell
fwrite getc getchar getline gets perror printf putc putchar puts remove rename rewind scanf setbuf setvbuf snprintf
sprintf sscanf tmpfile tmpnam ungetc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf
bcmp bcopy bzero ffs ffsl ffsll index rindex memchr memcmp memcpy memmove mempcpy memset stpcpy stpncpy strcasecmp strcat
strchr strcmp strcoll strcpy strcspn strdup strerror strfmon strftime strlen strncasecmp strncat strncmp strncpy strndup
strnlen strpbrk strrchr strspn strstr strtok strxfrm
isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit toascii tolower
toupper iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit
towlower towupper fpclassify isfinite isnormal
feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feraiseexcept fesetenv fesetexceptflag fesetround
fetestexcept feupdateenv asctime clock ctime difftime gmtime localtime mktime time longjmp setjmp raise signal setlocale
close dcgettext dgettext execl execle execlp execv execve execvp fork gettext open read select write`

// The functions of math.h and complex.h, each of which also exists with f and l appended.
const mathematics = `
acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh drem erf erfc exp exp10 exp2 expm1 fabs fdim finite
floor fma fmax fmin fmod frexp gamma hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb
lrint lround modf nan nearbyint nextafter nexttoward pow pow10 remainder remquo rint round roundeven scalb scalbln scalbn
signbit significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn
cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog clog10 conj cpow cproj creal csin csinh csqrt
ctan ctanh`
