// Products and quotients of fixed-point numbers. UNIT is what stands for 1, such as #Wad or #Ray.

syntax Int ::= mulDown(Int, Int, Int) [function] | mulUp(Int, Int, Int) [function] | mulNearest(Int, Int, Int) [function]
rule mulDown(X, Y, UNIT) => X *Int Y /Int UNIT requires UNIT >Int 0
rule mulUp(X, Y, UNIT) => (X *Int Y +Int UNIT -Int 1) /Int UNIT requires UNIT >Int 0
rule mulNearest(X, Y, UNIT) => (X *Int Y +Int UNIT /Int 2) /Int UNIT requires UNIT >Int 0

rule [scale-down]: X *Int Y /Int UNIT <=Int X => true
  requires 0 <=Int X andBool 0 <=Int Y andBool Y <=Int UNIT andBool UNIT >Int 0
  [simplification]

rule [scale-up]: X <=Int X *Int Y /Int UNIT => true
  requires 0 <=Int X andBool UNIT <=Int Y andBool UNIT >Int 0
  [simplification]

rule [scale-monotone]: X *Int Z /Int UNIT <=Int Y *Int Z /Int UNIT => true
  requires 0 <=Int X andBool X <=Int Y andBool 0 <=Int Z andBool UNIT >Int 0
  [simplification]

rule [divisor-antitone]: X /Int B <=Int X /Int A => true
  requires 0 <=Int X andBool 0 <Int A andBool A <=Int B
  [simplification]

// Rounding each part down loses at most one unit in the last place.
rule [split-loses]: X *Int Z /Int UNIT +Int Y *Int Z /Int UNIT <=Int (X +Int Y) *Int Z /Int UNIT => true
  requires 0 <=Int X andBool 0 <=Int Y andBool 0 <=Int Z andBool UNIT >Int 0
  [simplification]

rule [split-loses-little]: (X +Int Y) *Int Z /Int UNIT <=Int X *Int Z /Int UNIT +Int Y *Int Z /Int UNIT +Int 1 => true
  requires 0 <=Int X andBool 0 <=Int Y andBool 0 <=Int Z andBool UNIT >Int 0
  [simplification]

rule [up-covers]: X <=Int (X +Int D -Int 1) /Int D *Int D => true
  requires 0 <=Int X andBool D >Int 0
  [simplification, symbolic(D)]

claim [roundings-in-order]: mulDown(X, Y, #Wad) <=Int mulNearest(X, Y, #Wad) andBool mulNearest(X, Y, #Wad) <=Int mulUp(X, Y, #Wad) => true
  requires 0 <=Int X andBool 0 <=Int Y
