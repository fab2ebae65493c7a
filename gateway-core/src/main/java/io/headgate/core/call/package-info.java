/** The vocabulary of one call: what is asked for, how an attempt ended, and what is recorded afterwards. */
@NullMarked
package io.headgate.core.call;

import org.jspecify.annotations.NullMarked;
