using Counter as counter;

methods {
    function _.price() external => CONSTANT;
    function _.noise() external => NONDET;
    function _.rate() external => ALWAYS(7);
    function _.bump() external => DISPATCHER(true);
    function _.wreck() external => HAVOC_ALL;
    function _.take(uint256 value) external with (env e) => take(calledContract, e, value) expect bool;
    function refuse() internal => NONDET;
    function distance(uint256 high, uint256 low) internal returns (uint256) => difference(high, low);
}

ghost mapping(address => mathint) taken;
persistent ghost bool hasCalled;

hook CALL(uint g, address to, uint value, uint from, uint size, uint into, uint room) uint succeeded {
    hasCalled = true;
}

function take(address source, env e, uint256 amount) returns bool {
    if (amount > 100) revert();
    taken[source] = taken[source] + amount;
    return e.msg.sender == currentContract && e.msg.value == 0;
}

function difference(uint256 high, uint256 low) returns uint256 {
    return 0;
}
