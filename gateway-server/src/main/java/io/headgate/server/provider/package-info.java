/** Reads the JSON of providers' errors for gateway-core, which has no JSON parser. */
@NullMarked
package io.headgate.server.provider;

import org.jspecify.annotations.NullMarked;
