using Feed as feed;

methods {
    function share() external returns (uint256) envfree;
    function absent() external returns (bool) envfree optional;
    function _.stock() external => stocks[calledContract] expect uint256;
    function _.digits() external => NONDET;
    function _.quote() external => CONSTANT;
    function Feed.rate() external returns (uint256) => ALWAYS(7) UNRESOLVED;
    function rounded(uint256 value) internal returns (uint256) => ALWAYS(7);
}

ghost mapping(address => uint256) stocks;

rule aStaticCallNamesItsCallee(env e, address source) {
    assert stockOf(e, source) == stocks[source];
}

// expect: refuted
rule anythingIsLikeItsNamesake(env e, address source) {
    assert digitsOf(e, source) < 256;
}

// expect: refuted
rule aConstantIsTooShort(env e, address source, bool wanted) {
    ask(e, source, wanted);
    assert !wanted;
}

// expect: refuted
rule anExactEntryMeetsOtherContracts(env e, address source) {
    assert rateOf(e, source) == 7;
}

rule onlyTheNamedOverloadIsReplaced(env e, uint256 value) {
    (uint256 plain, uint256 priced) = both(e, value);
    assert plain == 7 && priced == value;
}

// expect: refuted
rule unknownCodeRestoresALink(env e, address source) {
    switchTo(e, source);
    assert source == feed;
}

// expect: refuted
invariant noCallBeforeTheLinksAreSet() !currentContract.hasPinged;

function isOpen() returns bool {
    share@withrevert();
    return !lastReverted;
}

// expect: refuted
invariant staysOpen() isOpen();

invariant aRevertEndsTheExpression() 10 / share() == 2;

rule aRequiredInvariantLeavesLastReverted() {
    require currentContract.isClosed;
    share@withrevert();
    requireInvariant aRevertEndsTheExpression();
    assert lastReverted;
}

// expect: unknown
invariant noStepIsLeftOut() !currentContract.isClosed {
    preserved { require absent(); }
}

// expect: refuted
invariant aDraftOutlivesItsTransaction() currentContract.noted == currentContract.draft;
