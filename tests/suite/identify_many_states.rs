//! Identification under rules of many states.
