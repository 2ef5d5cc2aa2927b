ghost mathint stores;
ghost mathint setByRule;
ghost mathint untouched;
persistent ghost mathint lasting;

hook Sstore marks[KEY uint256 key] uint256 value { stores = stores + 1; }

// expect: refuted
rule aLoopRunsNoHook(env e, uint256 count) {
    require stores == 0;
    mark(e, count);
    assert stores == 0;
}

// expect: refuted
rule aLoopUndoesAnAssignment(env e, uint256 count) {
    require setByRule == 0 && count > 0;
    setByRule = 5;
    mark(e, count);
    assert setByRule == 0;
}

rule aLoopKeepsWhatNoHookAssigns(env e, uint256 count) {
    require untouched == 3;
    setByRule = 5;
    lasting = 7;
    mark(e, count);
    assert untouched == 3 && setByRule == 5 && lasting == 7;
}

// expect: refuted
rule argumentsAreSharedByPosition(env e, calldataarg args) { assert third(e, args) == second(e, args); }

rule argumentsAreSharedByOffset(env e, calldataarg args) { assert third(e, args) == thirdToo(e, args); }

rule theFallbackIsPayable(method f) { assert f.isPayable <=> f.isFallback; }

rule aLargeConstantWidensAChoice(bool c, uint8 x) {
    assert ~(c ? 300 : x) == 65535 - (c ? 300 : x);
    assert ~(c ? x : 300) >= 0;
    assert ~(c ? 3 : x) <= 255;
}
