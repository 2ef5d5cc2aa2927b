rule [subtract]: chop(A -Int B) => A -Int B
  requires #rangeUInt(256, A) andBool #rangeUInt(256, B) andBool B <=Int A
