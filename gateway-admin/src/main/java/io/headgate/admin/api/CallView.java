package io.headgate.admin.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.headgate.admin.traffic.CallJson;
import io.headgate.core.call.CallRecord;
import io.headgate.core.config.Price;
import java.io.IOException;
import java.util.Map;

/** A recent call, written just as the usage log has it. */
record CallView(CallRecord call, Map<String, Price> prices) implements JsonSerializable {
    @Override
    public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
        new CallJson(json).write(call, prices);
    }

    @Override
    public void serializeWithType(JsonGenerator json, SerializerProvider provider, TypeSerializer type)
            throws IOException {
        serialize(json, provider);
    }
}
