methods {
    function issued() external returns (uint256) envfree;
    function history(uint256) external returns (uint256) envfree;
    function cardOf(address) external returns (Bank.Card) envfree;
    function split(uint256) external returns (uint256, uint256) envfree;
    function triple(uint256) external returns (uint256) envfree;
}

ghost mapping(address => uint128) points {
    init_state axiom forall address a. points[a] == 0;
}
ghost mathint writes;
persistent ghost mathint attempts;

hook Sstore cards[KEY address who].points uint128 now {
    points[who] = now;
    writes = writes + 1;
    attempts = attempts + 1;
}

hook Sload uint128 stored cards[KEY address who].points {
    require points[who] == stored;
}

// The slot of `cards`, and the place of `visits` in a card.
ghost mathint lastVisits;
hook Sstore (slot 0)[KEY address who].(offset 16) uint120 visits {
    lastVisits = visits;
}

definition isEarning(method f) returns bool = f.selector == sig:earn(uint128).selector;

function larger(mathint a, mathint b) returns mathint {
    if (a > b) return a;
    return b;
}

invariant issuedIsTheSum() issued() == (usum address a. points[a]);

// expect: refuted
invariant nothingIssued() issued() == 0;

invariant nothingIssuedButByEarning() issued() == 0 filtered { f -> !isEarning(f) }

invariant nothingIssuedForNothing() issued() == 0 {
    preserved earn(uint128 amount) with (env e) { require amount == 0; }
}

// No call makes a card golden, but from a state with one, earning breaks this.
// expect: refuted
invariant trueButNotInductive(address who) cardOf(who).tier == Bank.Tier.Gold => issued() == 0;

// The getter reverts before the call that breaks it.
// expect: refuted
invariant historyIsBlank(uint256 i) history(i) == 0;

// expect: unknown
rule restsOnWhatIsFalse() {
    requireInvariant nothingIssued();
    assert issued() < 5;
}

rule onlyEarningIssues(method f, env e, calldataarg args) filtered { f -> !f.isView && !f.isPure } {
    uint256 before = issued();
    f(e, args);
    assert issued() != before => isEarning(f);
}

// expect: refuted
rule earningAlwaysIssues(method f, env e, calldataarg args) filtered { f -> isEarning(f) } {
    uint256 before = issued();
    f(e, args);
    assert issued() > before;
}

rule aNeighbourIsNoWrite(env e) {
    mathint before = writes;
    visit(e);
    assert writes == before;
}

// expect: refuted
rule theSameValueIsNoWrite(env e) {
    mathint before = writes;
    keepPoints(e);
    assert writes == before;
}

rule aSlotIsWatched(env e) {
    visit(e);
    assert lastVisits == cardOf(e.msg.sender).visits;
}

// expect: refuted
rule aSlotIsWatchedForAll(env e, address who) {
    visit(e);
    assert lastVisits == cardOf(who).visits;
}

rule aRevertTakesGhostsBack(env e, uint128 amount) {
    mathint before = writes;
    earn@withrevert(e, amount);
    assert lastReverted => writes == before;
}

// expect: refuted
rule aRevertTakesPersistentGhostsBack(env e, uint128 amount) {
    mathint before = attempts;
    earn@withrevert(e, amount);
    assert lastReverted => attempts == before;
}

rule ordersAgree(env e, uint128 amount) {
    storage start = lastStorage;
    earn(e, amount);
    visit(e);
    storage first = lastStorage;
    visit(e) at start;
    earn(e, amount);
    assert first[currentContract] == lastStorage[currentContract];
}

// expect: refuted
rule earningChangesNothing(env e, uint128 amount) {
    storage start = lastStorage;
    earn(e, amount);
    assert start[currentContract] == lastStorage[currentContract];
}

rule viewsAndStorageAgree(address who) {
    Bank.Card card = cardOf(who);
    assert card.visits == currentContract.cards[who].visits;
    assert card.tier == Bank.Tier.Plain || card.tier == Bank.Tier.Gold;
}

rule halvesAreClose(uint256 amount) {
    uint256 low; uint256 high;
    low, high = split(amount);
    assert larger(low, high) == high && high - low <= 1;
}

// expect: refuted
rule aCastMayFail(uint256 amount) {
    assert assert_uint256(amount + 1) > 0;
}

// expect: refuted
rule aDivisorMayBeZero(uint256 amount) {
    assert 0 / amount == 0;
}

// A call that is passed over drops no run.
// expect: refuted
rule aShortCircuitCallsNothing(uint256 i) {
    require i >= currentContract.history.length || history(i) == 0;
    assert i < currentContract.history.length;
}

rule argumentsAreAllThere(env e, calldataarg args) {
    assert sizeOf(e, args) >= 36;
}

// expect: refuted
rule argumentsAreAllThereIs(env e, calldataarg args) {
    assert sizeOf(e, args) == 36;
}

// expect: refuted
rule nothingFollowsDynamicArguments(env e, calldataarg args) {
    uint256 size;
    uint256 length;
    size, length = sizeWith(e, args);
    assert length == 0 => size == 68;
}

rule etherMoves(env e) {
    require e.msg.sender != currentContract;
    mathint before = nativeBalances[currentContract];
    fund(e);
    assert nativeBalances[currentContract] == before + e.msg.value;
}

rule havocRelatesOldAndNew() {
    mathint before = writes;
    havoc writes assuming writes@new > writes@old;
    assert writes > before;
}

// expect: refuted
rule havocKeepsNothing() {
    mathint before = writes;
    havoc writes assuming writes@new >= writes@old;
    assert writes == before;
}

rule someEarningIsLarge(env e, uint128 amount) {
    earn(e, amount);
    satisfy amount > 1000;
}

// expect: refuted
rule someHalfIsLarger(uint256 amount) {
    uint256 low; uint256 high;
    low, high = split(amount);
    satisfy low > high;
}

// expect: vacuous
rule asksTheImpossible(env e) {
    require e.msg.value > 0;
    visit(e);
    assert false;
}

// expect: bounded
rule twoRoundsStaySmall(uint256 times) {
    assert triple(times) <= 9;
}

// expect: refuted
rule twoRoundsStayTiny(uint256 times) {
    assert triple(times) < 9;
}

// expect: unknown
rule aboutAllIntegers() {
    assert forall mathint x. x < 2^600;
}

// expect: refuted or unknown
rule aTupleRunsNoHook(env e) {
    mathint before = writes;
    keepPointsInTuple(e);
    assert writes == before;
}

// expect: refuted
rule aChoiceFits(bool c, uint8 x) { uint8 y = assert_uint8(c ? 300 : x); assert true; }

rule aChoiceIsMadeToFit(bool c, uint8 x) { assert require_uint8(c ? 300 : x) <= 255; }

// expect: refuted
rule aQuotientFits(uint256 a, mathint b) { require b != 0; uint256 y = assert_uint256(a / b); assert true; }

// expect: refuted
rule aShiftFits(int8 a) { int8 y = assert_int8(a << 4); assert true; }

// Only a comment has usum address a. debts[a]
ghost mapping(address => mathint) debts;

// expect: refuted
rule noDebtIsNegative(address a) { assert debts[a] >= 0; }
