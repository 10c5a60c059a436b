// The constant tables of an audio front end.

// A table is a constant whose value is too long to write: folding it gives that value.
class SNN_TableOp<string mnemonic> : SNN_Op<mnemonic, [Pure, ConstantLike]> {
  let results = (outs SNN_RealTensor:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def SNN_HannWindowOp : SNN_TableOp<"hann_window"> {
  let summary = "the window of a short-time Fourier transform";
  let description = [{
    As `torch.hann_window(N)`: value `n` is `(1 - cos(2πn / N)) / 2`.

    ```mlir
    %window = snn.hann_window : tensor<256xf32>
    ```

    Like the other tables, it stands among the parameters, is computed in f64 at compile time and
    rounded, and never trains.
  }];
}

def SNN_FourierBasisOp : SNN_TableOp<"fourier_basis"> {
  let summary = "the weights with which `snn.linear` gives a spectrum";
  let description = [{
    For `N` samples the product is `torch.fft.rfft` of them: first the real parts of its
    `N / 2 + 1` bins, and then their imaginary parts.

    ```mlir
    %fourier = snn.fourier_basis : tensor<256x258xf32>
    ```

    With more columns, `2 * (M / 2 + 1)` for an even `M`, it is the transform of the samples padded
    with zeros to `M`, as `rfft(x, n=M)`.
  }];
}

def SNN_MelFiltersOp : SNN_TableOp<"mel_filters"> {
  let summary = "the weights with which `snn.linear` gathers a spectrum into mel bands";
  let description = [{
    As torchaudio's `melscale_fbanks` by default. The shape is `[bins, bands]`, and the bins lie
    evenly from 0 Hz to half of the sampling `rate`. Each band is a triangle of height 1, from the
    peak of the band before it to that of the next. Those points lie evenly in `log(1 + Hz / 700)`,
    between the two frequencies.

    ```mlir
    %mel = snn.mel_filters rate 8000.0 from 100.0 to 3800.0 : tensor<129x32xf32>
    ```
  }];
  let arguments = (ins F32Attr:$rate, F32Attr:$low, F32Attr:$high);
  let assemblyFormat = [{
    `rate` custom<Literal>($rate) `from` custom<Literal>($low) `to` custom<Literal>($high) attr-dict
    `:` type($result)
  }];
}
