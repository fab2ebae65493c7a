/** What differs between providers: routes, credentials, rate-limit headers, charge rules and errors. */
@NullMarked
package io.headgate.core.provider;

import org.jspecify.annotations.NullMarked;
