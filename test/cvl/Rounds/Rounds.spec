ghost mathint stores;
ghost mathint setByRule;
ghost mathint untouched;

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

rule aLoopKeepsWhatNothingAssigns(env e, uint256 count) {
    require untouched == 3;
    mark(e, count);
    assert untouched == 3;
}
