requires "base.k"

module BANK [symbolic]
  imports INT
  imports private BASE-LEMMAS

  syntax Int ::= "#Bank.loan" "[" Int "][" Int "].due" [function]
               | double ( n : Int )                    [function, smtlib(smt_double)]
               > left: Int "*Wad" Int                  [function]
  syntax Step

  /* rule hidden => 1 */
  rule #Bank.loan[A][B].due => #hashedLocation("a rule // ", 4, A B) +Int 1 // one past
  rule [halve]: double(X:Int) /Int 2 => X
    requires X >=Int 0 andBool table[X] ==K 1
    [simplification(40), trusted]
  rule A *Wad B ==Int 0 => true when A ==Int 0 [label(zero-wad)]
  rule last(Xs) => Xs[pow8]

  rule <k> runLemma(T) => doneLemma(T) ... </k>
  claim [in-cell]: <k> runLemma(double(2)) => doneLemma(4) ... </k> requires true
  claim runLemma(1) => doneLemma(1)
  claim [bare]: double(0) => 0
endmodule
