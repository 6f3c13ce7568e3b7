# ONNX Runtime's native code finds these classes by name.
-keep class ai.onnxruntime.** { *; }
