using Member as member;

links {
    currentContract.members[_] => member;
}

rule everyEntryIsLinked(env e, uint256 seat) {
    assert members(e, seat) == member;
}

rule theLinkMayBeWrittenAgain(env e, uint256 seat) {
    assert replace(e, seat, member) == member;
}

// expect: unknown
rule nothingElseIsEverWritten(env e, uint256 seat, address other) {
    replace(e, seat, other);
    assert other == member;
}

// expect: unknown
rule aDirectReadFindsTheLink(uint256 seat) {
    assert currentContract.members[seat] == member;
}
