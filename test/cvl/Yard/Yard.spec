// A part is first tried with only what its function may write forgotten.
methods {
    function isAllowed() internal returns (bool) => ALWAYS(true);
    function refuse() internal => NONDET;
    function tally(mapping(address => uint256) storage) internal returns (uint256) => ALWAYS(7);
    function _.open() external => DISPATCHER(true);
}

ghost mathint visited;
persistent ghost bool mayBeFined;

hook Sstore visits[KEY address who] uint256 value { visited = visited + 1; }
hook Sstore fines[KEY address who] uint256 value { assert mayBeFined; }

function keepsGate(method f) {
    env e; calldataarg args;
    require currentContract.gate == 0 && mayBeFined;
    f(e, args);
    assert currentContract.gate == 0;
}

rule anyLoopKeepsWhatItDoesNotWrite(method f) filtered { f -> f.selector == sig:wander(uint256).selector } {
    keepsGate(f);
}

rule aLengthNeedNotBeShortToBeKept(method f, env e, calldataarg args) filtered { f -> f.selector == sig:wander(uint256).selector } {
    uint256 before = currentContract.posts.length;
    f(e, args);
    assert currentContract.posts.length == before;
}

// expect: unknown
rule aSlotFromOutside(method f) filtered { f -> f.selector == sig:poke(uint256).selector } {
    keepsGate(f);
}

// expect: refuted
rule aSummaryOfAConstant(method f) filtered { f -> f.selector == sig:ifAllowed().selector } {
    keepsGate(f);
}

// expect: refuted
rule aSummaryOfARevert(method f) filtered { f -> f.selector == sig:afterRefusal().selector } {
    keepsGate(f);
}

// expect: refuted
rule aCaughtFailure(method f) filtered { f -> f.selector == sig:onFailure(address).selector } {
    keepsGate(f);
}

// expect: refuted
rule aCallBack(method f) filtered { f -> f.selector == sig:throughPeer().selector } {
    keepsGate(f);
}

// expect: refuted
rule aDispatchToItself(method f) filtered { f -> f.selector == sig:throughAnyone(address).selector } {
    keepsGate(f);
}

// expect: refuted
rule aHashedSelector(method f) filtered { f -> f.selector == sig:byName(address).selector } {
    keepsGate(f);
}

// `visit` gives the rule a witness, so that the search for one does not find the fault.
// expect: refuted
rule aSelectorWithinAWord(method f) filtered {
    f -> f.selector == sig:visit().selector || f.selector == sig:unaligned(address).selector
} {
    keepsGate(f);
}

// expect: refuted
rule itsOwnSelectorPassedOn(method f) filtered {
    f -> f.selector == sig:visit().selector || f.selector == sig:forward().selector
} {
    keepsGate(f);
}

rule onlyTheOverloadForTheNamedMappingIsReplaced(env e) {
    (uint256 byAddress, uint256 byNumber) = tallies(e);
    assert byAddress == 7 && byNumber == 2;
}

// expect: refuted
rule aHookThatCounts(method f, env e, calldataarg args) filtered { f -> f.selector == sig:visit().selector } {
    require visited == 0;
    f(e, args);
    assert visited == 0;
}

// expect: refuted
rule aHookThatAsserts(method f, env e, calldataarg args) filtered { f -> f.selector == sig:fine(bool).selector } {
    f(e, args);
    assert true;
}
