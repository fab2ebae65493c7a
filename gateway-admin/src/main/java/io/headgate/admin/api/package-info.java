/** The admin port's routes and the JSON that they answer with. */
@NullMarked
package io.headgate.admin.api;

import org.jspecify.annotations.NullMarked;
