syntax Int ::= evmSub(Int, Int) [function]
syntax Int ::= evmDiv(Int, Int) [function]
rule evmSub(A, B) => chop(A - B)
rule evmDiv(A, 0) => 0
rule evmDiv(A, B) => A / B requires B =/= 0

claim [sub-gives-a-word]: #rangeUInt(256, evmSub(A, B)) => true requires #rangeUInt(256, A) and #rangeUInt(256, B)
claim [add-undoes-sub]: chop(evmSub(A, B) + B) => A requires #rangeUInt(256, A) and #rangeUInt(256, B)
claim [by-zero]: evmDiv(A, 0) => 0 requires A >= 0
claim [remainder]: A - evmDiv(A, B) * B => A mod B requires A >= 0 and B > 0
