// Allocation: a bank's accounts in a persistent AVL tree. Every transfer copies two paths, most of which die young;
// snapshots keep some of them alive across iterations.
"use strict";

const heightOf = (tree) => (tree === null ? 0 : tree.height);

class Tree {
  constructor(left, account, right) {
    this.left = left;
    this.account = account;
    this.right = right;
    this.height = 1 + Math.max(heightOf(left), heightOf(right));
  }
}

const join = (left, account, right) => new Tree(left, account, right);

function balanced(left, account, right) {
  if (heightOf(left) > heightOf(right) + 1) {
    const inner = left.right;
    if (heightOf(left.left) >= heightOf(inner)) return join(left.left, left.account, join(inner, account, right));
    return join(join(left.left, left.account, inner.left), inner.account, join(inner.right, account, right));
  }
  if (heightOf(right) > heightOf(left) + 1) {
    const inner = right.left;
    if (heightOf(right.right) >= heightOf(inner)) return join(join(left, account, inner), right.account, right.right);
    return join(join(left, account, inner.left), inner.account, join(inner.right, right.account, right.right));
  }
  return join(left, account, right);
}

// Returns a tree in which the account has one more entry, opening the account if need be.
function post(tree, number, entry) {
  if (tree === null) return new Tree(null, { number, balance: entry.cents, history: { entry, earlier: null } }, null);
  const { left, account, right } = tree;
  if (number < account.number) return balanced(post(left, number, entry), account, right);
  if (number > account.number) return balanced(left, account, post(right, number, entry));
  const history = { entry, earlier: account.history };
  return new Tree(left, { number, balance: account.balance + entry.cents, history }, right);
}

function statements(tree, lines) {
  if (tree === null) return lines;
  statements(tree.left, lines);
  let replayed = 0;
  for (let link = tree.account.history; link !== null; link = link.earlier) replayed += link.entry.cents;
  lines.push([tree.account.number, tree.account.balance, replayed]);
  return statements(tree.right, lines);
}

class Benchmark {
  constructor() {
    this.archive = [];
    this.archived = 0;
  }

  runIteration() {
    let books = null;
    let seed = 20;
    for (let transfer = 1; transfer <= 900; transfer++) {
      seed = (Math.imul(seed, 1103515245) + 12345) & 0x3fffffff;
      const payer = (seed >> 4) % 601;
      const payee = (seed >> 14) % 601;
      const cents = 1 + (seed % 9973);
      const next = post(post(books, payer, { cents: -cents, other: payee }), payee, { cents, other: payer });
      const rolledBack = cents % 11 === 0;
      if (!rolledBack) books = next;
      if (transfer % 100 === 0) this.archive[this.archived++ % 128] = books;
    }

    let total = 0;
    let digest = books.height;
    for (const [number, balance, replayed] of statements(books, [])) {
      if (balance !== replayed) throw new Error(`account ${number} disagrees with its history`);
      total += balance;
      digest = (digest * 31 + number + Math.abs(balance)) % 1000003;
    }
    if (total !== 0) throw new Error(`the books are off by ${total} cents`);
    if (digest !== 978993) throw new Error(`the statements have the digest ${digest}`);
    return digest;
  }
}
