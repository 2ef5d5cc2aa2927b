syntax Bool ::= fits(Int, Int) [function]
rule fits(A, B) => B <= A

rule [no-wrap]: chop(A - B) => A - B requires #rangeUInt(256, A) and #rangeUInt(256, B) and fits(A, B) [simplification]

claim [wraps-otherwise]: chop(A - B) == A - B => false requires #rangeUInt(256, A) and #rangeUInt(256, B) and not fits(A, B)
