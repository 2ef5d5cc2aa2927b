// Fields packed into a word. A field starts at a unit U, a power of two, so a word is LOW + HIGH * U.
// kact's own rules cover constant positions; these hold for any unit, as in a bitmap or an array of small elements.

syntax Int ::= field(Int, Int, Int) [function]
// The field of W that starts at the unit U and takes SPAN values.
rule field(W, U, SPAN) => (W divInt U) modInt SPAN requires U >Int 0 andBool SPAN >Int 0

rule [low-field]: (LOW +Int HIGH *Int U) modInt U => LOW
  requires 0 <=Int LOW andBool LOW <Int U
  [simplification, symbolic(U)]

rule [high-field]: (LOW +Int HIGH *Int U) divInt U => HIGH
  requires 0 <=Int LOW andBool LOW <Int U
  [simplification, symbolic(U)]

rule [fields-rejoin]: (W divInt U) *Int U +Int W modInt U => W
  requires U >Int 0
  [simplification, symbolic(U)]

rule [packed-fits]: LOW +Int HIGH *Int U <Int U *Int SPAN => true
  requires 0 <=Int LOW andBool LOW <Int U andBool HIGH <Int SPAN
  [simplification, symbolic(U)]

rule [packed-equal]: LOW +Int HIGH *Int U ==Int LOW2 +Int HIGH2 *Int U => LOW ==Int LOW2 andBool HIGH ==Int HIGH2
  requires 0 <=Int LOW andBool LOW <Int U andBool 0 <=Int LOW2 andBool LOW2 <Int U
  [simplification, symbolic(U)]

claim [reads-reserve1]: field(R0 +Int R1 *Int pow112 +Int T *Int pow224, pow112, pow112) => R1
  requires #rangeUInt(112, R0) andBool #rangeUInt(112, R1) andBool #rangeUInt(32, T)
