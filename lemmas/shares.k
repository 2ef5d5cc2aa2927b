// Shares of a pool that holds ASSETS against a SUPPLY of shares, as in a vault or a lending market.

syntax Int ::= toShares(Int, Int, Int) [function] | toAssets(Int, Int, Int) [function]
rule toShares(AMOUNT, ASSETS, SUPPLY) => AMOUNT *Int SUPPLY /Int ASSETS requires ASSETS >Int 0
rule toAssets(SHARES, ASSETS, SUPPLY) => SHARES *Int ASSETS /Int SUPPLY requires SUPPLY >Int 0

rule [round-trip]: toAssets(toShares(X, ASSETS, SUPPLY), ASSETS, SUPPLY) <=Int X => true
  requires 0 <=Int X andBool ASSETS >Int 0 andBool SUPPLY >Int 0
  [simplification]

rule [claim-is-covered]: toAssets(SHARES, ASSETS, SUPPLY) <=Int ASSETS => true
  requires 0 <=Int SHARES andBool SHARES <=Int SUPPLY andBool 0 <=Int ASSETS andBool SUPPLY >Int 0
  [simplification]

// ASSETS / SUPPLY does not fall; both sides are multiplied out.
rule [deposit-keeps-price]: ASSETS *Int (SUPPLY +Int toShares(X, ASSETS, SUPPLY)) <=Int (ASSETS +Int X) *Int SUPPLY => true
  requires 0 <=Int X andBool ASSETS >Int 0 andBool 0 <=Int SUPPLY
  [simplification]

rule [redeem-keeps-price]: ASSETS *Int (SUPPLY -Int SHARES) <=Int (ASSETS -Int toAssets(SHARES, ASSETS, SUPPLY)) *Int SUPPLY => true
  requires 0 <=Int SHARES andBool 0 <=Int ASSETS andBool SUPPLY >Int 0
  [simplification]

rule [deposit-then-redeem]: toAssets(toShares(X, ASSETS, SUPPLY), ASSETS +Int X, SUPPLY +Int toShares(X, ASSETS, SUPPLY)) <=Int X => true
  requires 0 <=Int X andBool ASSETS >Int 0 andBool SUPPLY >Int 0
  [simplification]
