// The body of a generator tracks its own state and builds its own results. Its first argument is a `Resume`.

function generator$next(value) {
  const body = this.#generator;
  return body(0, value);
}

function generator$return(value) {
  const body = this.#generator;
  return body(2, value);
}

function generator$throw(exception) {
  const body = this.#generator;
  return body(1, exception);
}
