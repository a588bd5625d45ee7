// The methods of arrays that call a function for each element.
//
// Reading an element of a plain array runs no code. So `$PlainArray(array) && array[i] !== undefined` is a cheap proof
// that the element exists, and `in` is left for the other cases.

function array$forEach(callback, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(callback)) requireCallable(callback);
  for (let i = 0; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) $call(callback, thisArg, array[i], i, array);
  }
}

function array$map(mapper, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(mapper)) requireCallable(mapper);
  const result = newArrayLike(array, length);
  for (let i = 0; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) {
      $define(result, i, $call(mapper, thisArg, array[i], i, array));
    }
  }
  return result;
}

function array$filter(keeps, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(keeps)) requireCallable(keeps);
  const result = newArrayLike(array, 0);
  for (let i = 0, count = 0; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) {
      const value = array[i];
      if ($call(keeps, thisArg, value, i, array)) $define(result, count++, value);
    }
  }
  return result;
}

function array$some(accepts, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(accepts)) requireCallable(accepts);
  for (let i = 0; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) {
      if ($call(accepts, thisArg, array[i], i, array)) return true;
    }
  }
  return false;
}

function array$every(holds, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(holds)) requireCallable(holds);
  for (let i = 0; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) {
      if (!$call(holds, thisArg, array[i], i, array)) return false;
    }
  }
  return true;
}

function array$reduce(combine) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(combine)) requireCallable(combine);
  let i = 0, result;
  if (arguments.length > 1) {
    result = arguments[1];
  } else {
    i = firstPresent(array, length, 0, 1);
    result = array[i++];
  }
  for (; i < length; i++) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) result = combine(result, array[i], i, array);
  }
  return result;
}

function array$reduceRight(combine) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(combine)) requireCallable(combine);
  let i = length - 1, result;
  if (arguments.length > 1) {
    result = arguments[1];
  } else {
    i = firstPresent(array, length, i, -1);
    result = array[i--];
  }
  for (; i >= 0; i--) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) result = combine(result, array[i], i, array);
  }
  return result;
}

// Where a reduction without an initial value starts.
function firstPresent(array, length, start, step) {
  for (let i = start; i >= 0 && i < length; i += step) {
    if (($PlainArray(array) && array[i] !== undefined) || i in array) return i;
  }
  $ThrowTypeError("Reduce of empty array with no initial value");
}

function array$find(matches, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(matches)) requireCallable(matches);
  for (let i = 0; i < length; i++) {
    const value = array[i];
    if ($call(matches, thisArg, value, i, array)) return value;
  }
}

function array$findIndex(matches, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(matches)) requireCallable(matches);
  for (let i = 0; i < length; i++) if ($call(matches, thisArg, array[i], i, array)) return i;
  return -1;
}

function array$findLast(matches, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(matches)) requireCallable(matches);
  for (let i = length - 1; i >= 0; i--) {
    const value = array[i];
    if ($call(matches, thisArg, value, i, array)) return value;
  }
}

function array$findLastIndex(matches, thisArg = undefined) {
  const array = $Object(this) ? this : $ToObject(this), length = $PlainArray(array) ? array.length : lengthOf(array);
  if (!$Callable(matches)) requireCallable(matches);
  for (let i = length - 1; i >= 0; i--) if ($call(matches, thisArg, array[i], i, array)) return i;
  return -1;
}

async function Array$fromAsync(items, mapper = undefined, thisArg = undefined) {
  if (mapper !== undefined) requireCallable(mapper);
  const iterator = asyncIteratorOf(items);
  let count = 0, result;
  if (iterator !== undefined) {
    result = newArrayWith(this);
    for await (const item of { [$Symbol.asyncIterator]: () => iterator }) {
      $define(result, count, mapper === undefined ? item : await $call(mapper, thisArg, item, count));
      count++;
    }
  } else {
    const source = $ToObject(items), length = lengthOf(source);
    result = newArrayWith(this, length);
    for (; count < length; count++) {
      const item = await source[count];
      $define(result, count, mapper === undefined ? item : await $call(mapper, thisArg, item, count));
    }
  }
  result.length = count;
  return result;
}
