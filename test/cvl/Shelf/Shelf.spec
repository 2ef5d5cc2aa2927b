using Flag as flag;

ghost mathint seen;
ghost mathint lastPrice;
ghost rate(address) returns uint256 { axiom forall address a. rate(a) > 2 && rate(a) < 9; }
ghost twice(uint64) returns uint256 { axiom forall uint64 n. twice(n) == 2 * n; }

hook Sstore count uint256 value (uint256 old) { seen = currentContract.count - old; }
hook Sstore gate uint256 value { if (value == 13) revert(); }
hook Sstore boxes[KEY address who].(offset 16) uint128 price { lastPrice = price; }

function secondIsOne() returns (uint256, uint256) { return (_, 1); }

rule aHookSeesTheNewValue(env e, uint256 n) {
    mathint before = currentContract.count;
    setCount(e, n);
    assert seen == n - before;
}

rule aHookReverts(env e, uint256 n) {
    bool payable = e.msg.value != 0;
    uint256 before = currentContract.gate;
    setGate@withrevert(e, n);
    assert lastReverted <=> payable || n == 13;
    assert currentContract.gate == (lastReverted ? before : n);
}

rule anOffsetNamesAMember(env e, address who, uint128 price, uint128 weight) {
    setPrice(e, who, price);
    setWeight(e, who, weight);
    assert lastPrice == price;
}

rule axiomsFillTheirGhosts(address a, uint64 n) {
    assert rate(a) > 2 && twice(n) >= n;
}

// expect: refuted
rule anAxiomLeavesEntriesApart(address a, address b) {
    assert rate(a) == rate(b);
}

rule eachSatisfyStandsAlone(bool b) {
    satisfy b;
    satisfy !b;
}

// expect: refuted
rule aBlankIsAnything {
    uint256 first; uint256 second;
    first, second = secondIsOne();
    assert first == 0;
}

rule theResultPicksTheContract(env e, address any) {
    bool answer = any.read(e);
    assert any == flag && answer;
}

rule bitsKeepTheirWidth(uint8 n) {
    assert ~0x0f == 0xf0 && n << 8 == 0;
}

rule aNamespaceHasAName(env e, uint256 spare) {
    setSpare(e, spare);
    assert currentContract.ext_shelf_back.spare == spare;
}

rule nothingLivesAtZero { assert nativeCodesize[0] == 0; }

rule aCallWithAnyDataIsUnresolved(env e, bytes data) {
    uint256 before = currentContract.count;
    relay(e, data);
    assert currentContract.count == before;
}

// expect: refuted
rule aCallWithItsSelectorIsNot(env e) {
    uint256 before = currentContract.count;
    recount(e);
    assert currentContract.count == before;
}

// `stretch` can make the array cover all of storage.
// expect: bounded
rule aLongArrayReachesOtherVariables(env e, uint256 i, uint256 label) {
    require label == 13 && currentContract.count != 13;
    relabel(e, i, label);
    assert currentContract.count != 13;
}
