// Node's EventEmitter, and the web's EventTarget with its kin. Lists of listeners are replaced, never changed.
(function () {
  "use strict";

  // A function, because old code calls it on its own objects.
  function EventEmitter() {}
  const listenersOf = (emitter) => (emitter._events ??= new Map());
  Object.assign(EventEmitter.prototype, {
    listeners(name) { return [...(listenersOf(this).get(name) ?? [])]; },
    listenerCount(name) { return this.listeners(name).length; },
    on(name, listener) { return listenersOf(this).set(name, [...this.listeners(name), listener]), this; },
    once(name, listener) {
      const wrapper = Object.assign((...args) => (this.off(name, wrapper), listener.apply(this, args)), { listener });
      return this.on(name, wrapper);
    },
    off(name, listener) {
      const all = this.listeners(name), at = all.findLastIndex((one) => one === listener || one.listener === listener);
      if (at >= 0) listenersOf(this).set(name, all.toSpliced(at, 1));
      return this;
    },
    removeAllListeners(name) { return name === undefined ? listenersOf(this).clear() : listenersOf(this).delete(name), this; },
    // There is no limit to raise.
    setMaxListeners() { return this; },
    emit(name, ...args) {
      const all = listenersOf(this).get(name) ?? [];
      if (all.length === 0 && name === "error") throw args[0];
      for (const listener of all) listener.apply(this, args);
      return all.length > 0;
    },
  });
  Object.assign(EventEmitter.prototype, { addListener: EventEmitter.prototype.on, removeListener: EventEmitter.prototype.off });
  EventEmitter.EventEmitter = EventEmitter;
  EventEmitter.once = (emitter, name) => new Promise((resolve) => emitter.once(name, (...args) => resolve(args)));

  class Event {
    target = null;
    defaultPrevented = false;
    constructor(type, { cancelable = false } = {}) {
      Object.assign(this, { type: `${type}`, cancelable });
    }
    preventDefault() { this.defaultPrevented = this.cancelable; }
  }

  class EventTarget {
    #entries = [];
    #find(type, listener) { return this.#entries.find((entry) => entry.type === type && entry.listener === listener); }
    addEventListener(type, listener, options) {
      if (!listener || this.#find(type, listener) || options?.signal?.aborted) return;
      this.#entries = [...this.#entries, { type, listener, once: options?.once }];
      options?.signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
    }
    removeEventListener(type, listener) {
      const found = this.#find(type, listener);
      this.#entries = this.#entries.filter((entry) => entry !== found);
    }
    dispatchEvent(event) {
      Reflect.set(event, "target", this);
      for (const { type, listener, once } of this.#entries) {
        if (type !== event.type || !this.#find(type, listener)) continue;
        if (once) this.removeEventListener(type, listener);
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      }
      return !event.defaultPrevented;
    }
  }

  class AbortSignal extends EventTarget {
    aborted = false;
    reason;
    throwIfAborted() { if (this.aborted) throw this.reason; }
  }

  class AbortController {
    signal = new AbortSignal();
    abort(reason = Object.assign(new Error("This operation was aborted"), { name: "AbortError" })) {
      if (!this.signal.aborted) Object.assign(this.signal, { aborted: true, reason }).dispatchEvent(new Event("abort"));
    }
  }

  return { AbortController, AbortSignal, Event, EventEmitter, EventTarget };
});
