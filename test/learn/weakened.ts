/** For each exercise, an edit that makes its solution say too little, or do too little. */
export const WEAKENED = {
  "1.1": [
    "=> 2 * Count",
    "=> _"
  ],
  "1.2": [
    "step <= Count",
    "step <= Count\nif\n    step == 0"
  ],
  "1.3": [
    "Votes => Votes + 1",
    "Votes => _"
  ],
  "1.4": [
    "Count => 0",
    "Count => _"
  ],
  "2.1": [
    "a + b <= maxUInt256",
    "true"
  ],
  "2.2": [
    " + (a % 2 + b % 2) / 2",
    ""
  ],
  "2.3": [
    "=> Held + (if TIME < Deadline then 10 else 1)",
    "=> _"
  ],
  "2.4": [
    "Held <= Issued",
    "Held < Issued"
  ],
  "3.1": [
    "chop(count * 1000)",
    "_"
  ],
  "3.2": [
    "2 ^ 255",
    "2 ^ 256"
  ],
  "3.3": [
    "total / 2 == value",
    "total > 0"
  ],
  "3.4": [
    "=> Sender - (value + fee)",
    "=> _"
  ],
  "4.1": [
    "=> Mine + amount",
    "=> _"
  ],
  "4.2": [
    "if to == CALLER_ID then 0 else amount",
    "amount"
  ],
  "4.3": [
    "VCallValue == 0",
    "VCallValue == 0\nif\n    from =/= CALLER_ID"
  ],
  "5.1": [
    "iff",
    "if"
  ],
  "5.2": [
    "Closed == 0",
    "VCallValue == 0"
  ],
  "5.3": [
    "max(1, min(50, amount / 100))",
    "_"
  ],
  "5.4": [
    "2 * Half <= amount + 1",
    ""
  ],
  "6.1": [
    " requires Acc > 0",
    ""
  ],
  "6.2": [
    "2121",
    "1212"
  ],
  "6.3": [
    "chop(A - B)",
    "A - B"
  ],
  "6.4": [
    "then 5 else 3",
    "then 4 else 4"
  ],
  "7.1": [
    "B <= A",
    "B < A"
  ],
  "7.2": [
    "N * N",
    "odds(N)"
  ],
  "7.3": [
    "Paid + 3 * N",
    "3 * N"
  ],
  "7.4": [
    " + N * N requires",
    "+ N requires"
  ],
  "8.1": [
    "I <= N and ",
    ""
  ],
  "8.2": [
    "20 + 5 * months",
    "_"
  ],
  "8.3": [
    "returns sum(j < votes.length, if votes[j] > 0 then 1 else 0)",
    "returns _"
  ],
  "8.4": [
    "Best == 0 or exists(j < bids.length, bids[j] == Best)",
    ""
  ],
  "9.1": [
    "== 50",
    "<= 50"
  ],
  "9.2": [
    "takings == 8 * booked",
    "takings <= 8 * booked"
  ],
  "9.3": [
    "takings == 8 * booked",
    "takings <= 8 * booked"
  ],
  "9.4": [
    "supply ==",
    "supply >="
  ],
  "10.1": [
    "deposits[msg.sender] = 0;",
    "require(false);"
  ],
  "10.2": [
    "sold <= 1",
    "sold >= 0"
  ],
  "10.3": [
    "require(!locked);\n        uint256",
    "uint256"
  ],
  "11.1": [
    "assets * oldShares >= oldAssets * shares",
    "assets <= oldAssets"
  ],
  "11.2": [
    "gift := 1000000",
    "gift := 999999"
  ],
  "11.3": [
    "(amount * shares + assets - 1) / assets",
    "amount * shares / assets + 1"
  ],
  "11.4": [
    "paid <= 1 + gift",
    "paid <= 1 + gift + amount"
  ],
  "12.1": [
    "must spend",
    "call spend"
  ],
  "12.2": [
    "call any from",
    "call any only grant from"
  ],
  "12.3": [
    "emits\n    Spent(CALLER_ID, amount)",
    ""
  ],
  "13.1": [
    "Leader  => CALLER_ID",
    "Leader => _"
  ],
  "13.2": [
    "sum(who : address, owed[who]) + (if settled then 0 else highest)",
    "0"
  ],
  "13.3": [
    "must withdraw",
    "call withdraw"
  ]
};
