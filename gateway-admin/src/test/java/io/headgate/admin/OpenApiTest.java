package io.headgate.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.call.RefusalReason;
import io.headgate.core.call.Usage;
import io.headgate.core.config.Price;
import io.headgate.core.status.FleetStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class OpenApiTest {
    @RegisterExtension
    final AdminPort admin = new AdminPort();

    private final JsonNode document = admin.json("/admin/openapi.json");

    @Test
    void listsEveryRouteAndNoOther() {
        List<String> documented = new ArrayList<>();
        document.get("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .propertyNames()
                        .forEach(method -> documented.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
        assertThat(admin.monitoring.api(null, null).routes())
                .map(Object::toString)
                .hasSameElementsAs(documented);
    }

    @Test
    void describesEveryFieldOfEveryReply() {
        admin.gateway.binding = "tokens";
        admin.gateway.prices = Map.of("*", new Price(1, 1, 1, 1));
        admin.gateway.fleet =
                new FleetStatus(true, List.of(new FleetStatus.Replica("a", true, 0, 0, Map.of("main", 1.0))));
        admin.call(call -> call.refuse(RefusalReason.QUEUE_FULL));
        admin.call(call -> call.usage = new Usage(100, 10, 10, 20, 5, true));
        admin.monitoring.sample();

        for (Map.Entry<String, JsonNode> path : document.get("paths").properties()) {
            if (path.getKey().startsWith("/admin/")) {
                String target = path.getKey().replace("{name}", "main").replace("{id}", "req-1");
                var reply = path.getValue().has("get") ? admin.get(target) : admin.post(target);
                assertThat(reply.statusCode()).as(target).isEqualTo(200);
                check(
                        target,
                        AdminPort.json(reply),
                        path.getValue().iterator().next().at("/responses/200/content/application~1json/schema"));
            }
        }
    }

    private void check(String where, JsonNode value, JsonNode schemaOrRef) {
        JsonNode schema = schemaOrRef.has("$ref")
                ? document.at(schemaOrRef.get("$ref").asString().substring(1))
                : schemaOrRef;
        String type = value.isIntegralNumber()
                ? "integer"
                : value.getNodeType().name().toLowerCase(Locale.ROOT);
        assertThat(schema.path("type").asString()).as(where).isEqualTo(type);
        if (schema.has("enum")) {
            assertThat(schema.get("enum")).as(where).contains(value);
        }
        schema.path("required")
                .forEach(name -> assertThat(value.has(name.asString()))
                        .as("%s has %s", where, name)
                        .isTrue());
        if (value.isArray()) {
            value.forEach(item -> check(where + "[]", item, schema.path("items")));
        } else if (schema.has("properties") || schema.has("additionalProperties")) {
            value.properties()
                    .forEach(field -> check(
                            where + "." + field.getKey(),
                            field.getValue(),
                            schema.has("properties")
                                    ? schema.get("properties").path(field.getKey())
                                    : schema.get("additionalProperties")));
        }
    }
}
