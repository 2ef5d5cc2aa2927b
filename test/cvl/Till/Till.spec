use builtin rule viewReentrancy filtered { f -> f.selector != sig:lend(address).selector }
use builtin rule hasDelegateCalls;
