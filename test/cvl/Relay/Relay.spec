import "calls.spec";

override function difference(uint256 high, uint256 low) returns uint256 {
    return require_uint256(high - low);
}

rule aConstantStays(env e, address source) {
    uint256 ofPrice;
    ofPrice, _ = spread(e, source);
    assert ofPrice == 0 && rateOf(e, source) == 7;
}

// expect: refuted
rule anythingStays(env e, address source) {
    uint256 ofNoise;
    _, ofNoise = spread(e, source);
    assert ofNoise == 0;
}

rule linksAndDispatchersRunCode(env e, address source) {
    uint256 before = counter.count;
    bumpOwn(e);
    bumpAny(e, source);
    assert counter.count == before + 2 && source == counter;
}

rule unknownCodeSparesItsCaller(env e, address source) {
    uint256 before = level(e);
    poke(e, source);
    assert level(e) == before;
}

// expect: refuted
rule unknownCodeSparesOthers(env e, address source) {
    uint256 before = counter.count;
    poke(e, source);
    assert counter.count == before;
}

// expect: refuted
rule unknownCodeSparesGhosts(env e, address source) {
    mathint before = taken[source];
    poke(e, source);
    assert taken[source] == before;
}

// expect: refuted
rule havocOfAllSparesTheCaller(env e, address source) {
    uint256 before = level(e);
    wreck(e, source);
    assert level(e) == before;
}

rule aFunctionStandsIn(env e, address source, uint256 amount) {
    mathint before = taken[source];
    pull(e, source, amount);
    assert taken[source] == before + amount && amount <= 100 && hasCalled;
}

// expect: refuted
rule aFunctionStandsInForLess(env e, address source, uint256 amount) {
    pull(e, source, amount);
    assert amount < 100;
}

rule anInternalFunctionIsReplaced(env e) {
    assert gap(e, 30, 10) == 20;
}

// The code of `refuse` can only revert, and its summary returns.
// expect: refuted
rule aSummaryRevivesNoRun(env e, bool wanted) {
    open(e, wanted);
    assert !wanted;
}

invariant idleBetweenCalls() !currentContract.isBusy;

// expect: refuted
strong invariant idleDuringCalls() !currentContract.isBusy;
